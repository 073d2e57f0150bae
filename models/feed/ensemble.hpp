#pragma once

#include <vector>

#include "models/common/model_file.hpp"
#include "models/feed/window.hpp"

namespace pondwatch {

inline constexpr int feed_network_limit = 16;

// What a feed model file holds: networks of one shape, whose outputs are averaged.
struct FeedEnsemble {
  FeedForm form = FeedForm::ratio;
  MinMaxScaler scaling;  // Only the published form has any.
  std::vector<nn::Network> networks;

  static Result<FeedEnsemble> read(const ModelFile& file);
  // With its answers to `check_inputs`, but without a name or provenance.
  [[nodiscard]] ModelFile to_file(const std::vector<std::vector<float>>& check_inputs) const;

  [[nodiscard]] std::optional<FeedWindow> window(std::span<const Intake> rows, const Intake& next) const;
};

}  // namespace pondwatch
