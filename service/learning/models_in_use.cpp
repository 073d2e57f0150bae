#include "service/learning/models_in_use.hpp"

#include "models/feed/feed_model.hpp"

namespace pondwatch {
namespace {
std::string name_of_model(const alert::AlertModel& model) { return model.name; }
std::string name_of_model(const std::shared_ptr<const FeedPredictor>& model) { return model->name(); }

template <class Model>
InUse<Model> first_that_loads(ModelKind kind, const std::optional<Path>& configured, const ModelRegistry& registry,
                              Result<Model> (*load)(const Path&), Result<Model> (*builtin)()) {
  InUse<Model> chosen;
  const auto take = [&chosen](Result<Model> loaded) {
    if (loaded) {
      chosen.name = name_of_model(*loaded);
      chosen.model = std::move(*loaded);
    } else if (!chosen.problem) {
      chosen.problem = loaded.error().message;
    }
    return chosen.model.has_value();
  };
  if (configured && take(load(*configured))) return chosen;
  const auto& own = registry.versions(kind).models;
  for (auto entry = own.rbegin(); entry != own.rend(); ++entry) {
    if (!take(load(registry.model_file(kind, entry->number)))) continue;
    chosen.installed = *entry;
    return chosen;
  }
  take(builtin());
  return chosen;
}
}  // namespace

ModelsInUse load_models_in_use(const Path& data_dir, const LearningSettings& settings) {
  const auto read = ModelRegistry::read(data_dir);
  const auto registry = read.value_or(ModelRegistry(data_dir));
  ModelsInUse models{
      first_that_loads(ModelKind::alert, settings.alert_model, registry, alert::AlertModel::load,
                       alert::AlertModel::builtin),
      first_that_loads(ModelKind::feed, settings.feed_model, registry, load_feed_model, builtin_feed_model), registry};
  // One damaged index is one problem.
  if (!read && !models.alert.problem) models.alert.problem = read.error().message;
  return models;
}

Result<BloomWatch> load_bloom_watch(const BloomSettings& settings) {
  if (!settings.model) return bad_input("no bloom model is configured; set bloom.model");
  return BloomWatch::from(PONDWATCH_TRY(load_model_file(*settings.model, ModelKind::bloom)), settings);
}

}  // namespace pondwatch
