#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "models/common/model_file.hpp"
#include "models/common/progress.hpp"
#include "models/feed/pond_log.hpp"
#include "models/feed/window.hpp"

namespace pondwatch {

// Fed rows, each after an earlier one of its pond.
inline constexpr std::size_t feed_rows_needed = 20;

struct FeedTrainingOptions {
  FeedForm form = FeedForm::ratio;
  nn::Architecture architecture = nn::Architecture::cnn_lstm_attn;
  // The default form and architecture start from the built-in weights, so that a few weeks of meals are enough.
  bool from_scratch = false;
  std::optional<int> epochs;
  std::uint64_t seed = 1;
  ProgressCallback progress;
};

// Too little data is bad input, with a message that says what is missing. The caller may rename the model and add
// to its provenance; open_feed_model() runs it and save_model_file() stores it.
Result<ModelFile> train_feed_model(std::span<const PondIntake> ponds, const FeedTrainingOptions& options = {});

}  // namespace pondwatch
