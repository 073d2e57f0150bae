#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/common/scaler.hpp"
#include "models/nn/network.hpp"
#include "proto/types/feed.hpp"

namespace pondwatch {

// A predictor reads no further back than this many rows, so a caller need not keep more.
inline constexpr std::size_t feed_history_rows = 256;

enum class FeedForm : std::uint8_t {
  ratio,      // Earlier intake in, a ratio to it out.
  published,  // Weight, count, temperature and oxygen in, grams out, all min-max scaled.
};

std::string_view name(FeedForm form);
std::optional<FeedForm> parse_feed_form(std::string_view text);

// Per step, then the extras.
std::vector<std::string> feed_input_names(FeedForm form);
nn::NetworkShape feed_network_shape(FeedForm form, nn::Architecture architecture);

// What the network reads for one meal, and how its outputs become grams: base_g + sum of output[k] * terms_g[k].
struct FeedWindow {
  std::vector<float> input;
  double base_g = 0;
  std::vector<double> terms_g;
  double lowest_g = 0;  // Whatever the network says.
  double highest_g = 0;
  double inertia_g = 0;  // Taken off any change from `base_g`: a farm that repeats its amounts makes no small ones.

  // The plain sum, which training fits.
  [[nodiscard]] double unbounded_g(std::span<const float> outputs) const;
  [[nodiscard]] double predicted_g(std::span<const float> outputs) const;
};

// The rows that a prediction may read: the last feed_history_rows of those earlier than `next`.
std::span<const Intake> readable_past(std::span<const Intake> rows, Time next);

// Neither reads `next.feed_g`. nullopt without evidence and without a table.
std::optional<FeedWindow> ratio_window(std::span<const Intake> past, const Intake& next);
// `scaling` has the columns of published_columns().
FeedWindow published_window(std::span<const Intake> past, const Intake& next, const MinMaxScaler& scaling);
// Weight, count, temperature, oxygen and feed; NaN where missing.
std::array<double, 5> published_columns(const Intake& meal);

}  // namespace pondwatch
