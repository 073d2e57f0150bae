#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "proto/settings/farm.hpp"
#include "proto/types/alert.hpp"
#include "proto/types/feed.hpp"
#include "service/learning/settings.hpp"

namespace pondwatch {

// The command that retrains the farm of this config file with the running executable.
std::vector<std::string> retrain_command(const Path& config_file);

// Keeps the daemon supplied with models, and starts retraining when it is due. It cannot fail: a model that does not
// load is replaced by the one before it, at last by the built-in one. For one thread.
class ModelLoader {
 public:
  // An empty `retrain` command means no scheduled retraining.
  ModelLoader(const FarmSettings& farm, LearningSettings settings, std::vector<std::string> retrain);
  ModelLoader(ModelLoader&&) noexcept;
  ModelLoader& operator=(ModelLoader&&) noexcept;
  ~ModelLoader();  // Stops a retraining that is still running.

  // Null only if the executable's own model is broken.
  [[nodiscard]] const std::shared_ptr<const WaterForecaster>& forecaster() const;
  [[nodiscard]] const std::shared_ptr<const FeedPredictor>& feed_predictor() const;
  [[nodiscard]] Sensitivity sensitivity() const;

  // Call it as often as is handy: it looks at the files every few seconds, and never waits for the retraining.
  // Returns whether the models or the conditions have changed.
  bool poll(Now now);

  // System alerts for the whole farm. One per subject, always; `none` clears.
  [[nodiscard]] std::vector<Condition> conditions() const;

 private:
  class Inner;
  std::unique_ptr<Inner> inner_;
};

}  // namespace pondwatch
