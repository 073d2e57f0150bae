#pragma once

#include <memory>
#include <vector>

#include "models/common/model_file.hpp"
#include "models/feed/window.hpp"
#include "proto/base/result.hpp"
#include "proto/system/files.hpp"
#include "proto/types/feed.hpp"

namespace pondwatch {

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

// Each call gives a predictor of its own.
Result<std::shared_ptr<const FeedPredictor>> builtin_feed_model();
Result<std::shared_ptr<const FeedPredictor>> load_feed_model(const Path& path);
Result<std::shared_ptr<const FeedPredictor>> open_feed_model(const ModelFile& file);

Result<ModelFile> builtin_feed_model_file();

}  // namespace pondwatch
