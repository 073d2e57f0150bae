#include "service/learning/registry.hpp"

#include <nlohmann/json.hpp>

#include "proto/base/json_nesting.hpp"
#include "proto/system/log.hpp"

namespace pondwatch {
namespace {
constexpr int registry_version = 1;
constexpr std::size_t registry_limit_bytes = 1 << 20;

nlohmann::json index_time(std::optional<Time> time) { return time ? nlohmann::json(rfc3339(*time)) : nlohmann::json(); }

std::optional<Time> time_in_index(const nlohmann::json& value) {
  return value.is_null() ? std::nullopt : std::optional(parse_rfc3339(value.get<std::string>()).value());
}

nlohmann::json versions_as_json(const ModelVersions& versions) {
  auto models = nlohmann::json::array();
  for (const auto& model : versions.models) {
    models.push_back({{"number", model.number},
                      {"name", model.name},
                      {"installed", index_time(model.installed)},
                      {"trained_until", index_time(model.trained_until)},
                      {"judged_until", index_time(model.judged_until)},
                      {"evidence", model.evidence}});
  }
  return {{"models", std::move(models)},
          {"last_number", versions.last_number},
          {"rejected_until", index_time(versions.rejected_until)},
          {"last_outcome", versions.last_outcome}};
}

ModelVersions versions_from_json(const nlohmann::json& json) {
  ModelVersions versions{{}, json.at("last_number"), time_in_index(json.at("rejected_until")), json.at("last_outcome")};
  for (const auto& model : json.at("models")) {
    versions.models.push_back({model.at("number"), model.at("name"), time_in_index(model.at("installed")).value(),
                               time_in_index(model.at("trained_until")).value(),
                               time_in_index(model.at("judged_until")).value(), model.at("evidence")});
  }
  return versions;
}
}  // namespace

// Only a newer version's index is bad input.
Result<ModelRegistry> ModelRegistry::read(const Path& data_dir) {
  ModelRegistry registry(data_dir);
  const auto file = registry.index_file();
  std::error_code error;
  if (!std::filesystem::exists(file, error) && !error) return registry;
  const auto text = read_file(file, registry_limit_bytes);
  if (!text) return fail("{}", text.error().message);
  if (const auto fits = check_json_file_limits(*text); !fits) {
    return fail("{} is damaged: {}", file.string(), fits.error().message);
  }
  try {
    const auto index = nlohmann::json::parse(*text);
    if (index.at("version").get<int>() > registry_version) {
      return bad_input("{} was written by a newer pondwatch", file.string());
    }
    registry.last_run_ = time_in_index(index.at("last_run"));
    for (const auto kind : learned_kinds)
      registry.versions_to_change(kind) = versions_from_json(index.at(std::string(name(kind))));
  } catch (const std::exception&) {
    return fail("{} is damaged", file.string());
  }
  return registry;
}

Result<ModelRegistry> ModelRegistry::read_to_change(const Path& data_dir) {
  auto registry = read(data_dir);
  if (registry || registry.error().bad_input) return registry;
  ModelRegistry fresh(data_dir);
  const auto aside = fresh.folder_ / "index.damaged";
  if (std::rename(fresh.index_file().c_str(), aside.c_str()) != 0) return fail(file_error("move", fresh.index_file()));
  log::warning("{}; it is kept as {}, and the built-in models are in use", registry.error().message, aside.string());
  return fresh;
}

Result<Descriptor> ModelRegistry::lock(const Path& data_dir) {
  const auto folder = ModelRegistry(data_dir).folder_;
  PONDWATCH_TRY(make_folder(folder));
  return lock_file(folder / "lock").map_error([](const Error& error) {
    return error.during("cannot change the models; is a retraining running?");
  });
}

Path ModelRegistry::model_file(ModelKind kind, int number) const {
  return folder_ / fmt::format("{}-{:04}.json", name(kind), number);
}

Result<> ModelRegistry::note_run(Time now) {
  last_run_ = now;
  return save();
}

Result<> ModelRegistry::note_outcome(ModelKind kind, std::string outcome) {
  versions_to_change(kind).last_outcome = std::move(outcome);
  return save();
}

Result<> ModelRegistry::install(const ModelFile& file, InstalledModel entry) {
  auto& versions = versions_to_change(file.kind);
  std::error_code ignored;
  // Files that no index lists, as after a power cut or a damaged index, are not overwritten.
  do {
    entry.number = ++versions.last_number;
  } while (std::filesystem::exists(model_file(file.kind, entry.number), ignored));
  PONDWATCH_TRY(save_model_file(model_file(file.kind, entry.number), file));
  versions.models.push_back(std::move(entry));
  if (versions.models.size() <= kept_models) return save();

  const auto oldest = model_file(file.kind, versions.models.front().number);
  versions.models.erase(versions.models.begin());
  PONDWATCH_TRY(save());
  std::filesystem::remove(oldest, ignored);
  return {};
}

Result<InstalledModel> ModelRegistry::roll_back(ModelKind kind) {
  auto& versions = versions_to_change(kind);
  if (versions.models.empty())
    return bad_input("there is no {} model to roll back: the built-in one is in use", name(kind));
  auto removed = std::move(versions.models.back());
  versions.models.pop_back();
  versions.rejected_until = std::max(versions.rejected_until.value_or(removed.judged_until), removed.judged_until);
  versions.last_outcome = fmt::format("{} was rolled back", removed.name);
  PONDWATCH_TRY(save());
  return removed;
}

Result<> ModelRegistry::save() const {
  nlohmann::json index{{"version", registry_version}, {"last_run", index_time(last_run_)}};
  for (const auto kind : learned_kinds) index[std::string(name(kind))] = versions_as_json(versions(kind));
  return write_file(index_file(), index.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace pondwatch
