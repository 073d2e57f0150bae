#pragma once

#include <span>
#include <vector>

#include "models/feed/ensemble.hpp"
#include "models/feed/pond_log.hpp"
#include "proto/base/random.hpp"

namespace pondwatch {

inline constexpr int feed_folds = 5;

struct FeedExample {
  FeedWindow window;
  double eaten_g = 0;
  double weight_per_g = 0;  // Makes an error in grams comparable between a tank and a 10-hectare pond.
  int fold = 0;             // Which fifth of its pond's log it is in.
};

// For the ratio form, each log also in the other ways a model may meet it: as daily totals, and as the daemon sees
// it, beside a table and with gaps in the evidence. Long logs are sampled, which bounds memory and time.
std::vector<FeedExample> feed_examples(std::span<const PondIntake> ponds, const FeedEnsemble& model,
                                       SeededRandom& random);

}  // namespace pondwatch
