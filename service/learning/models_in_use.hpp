#pragma once

#include <memory>
#include <optional>
#include <string>

#include "models/alert/alert_model.hpp"
#include "proto/types/feed.hpp"
#include "service/farm/alerts/bloom_watch.hpp"
#include "service/learning/registry.hpp"
#include "service/learning/settings.hpp"

namespace pondwatch {

// The first of these that loads: the configured file, the farm's own models from the newest, the built-in one.
template <class Model>
struct InUse {
  std::optional<Model> model;  // nullopt only if even the built-in one is broken.
  std::string name;
  std::optional<InstalledModel> installed;  // Set for one of the farm's own.
  std::optional<std::string> problem;       // Why the first choice is not in use.
};

struct ModelsInUse {
  InUse<alert::AlertModel> alert;
  InUse<std::shared_ptr<const FeedPredictor>> feed;
  ModelRegistry registry;  // Empty if its index cannot be read.
};

ModelsInUse load_models_in_use(const Path& data_dir, const LearningSettings& settings);

// Fails if no model is configured, or it cannot be used.
Result<BloomWatch> load_bloom_watch(const BloomSettings& settings);

}  // namespace pondwatch
