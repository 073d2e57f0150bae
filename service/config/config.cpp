#include "service/config/config.hpp"

#include "proto/base/strings.hpp"

namespace pondwatch {

Result<Config> load_config(const Path& file) { return read_config(PONDWATCH_TRY(Section::load(file))); }

Result<Config> read_config(const Section& root) {
  Config config;
  config.farm = read_farm_settings(root);
  config.mqtt = read_mqtt_settings(root);
  config.sources = read_source_settings(root, config.farm);
  config.drivers = read_driver_settings(root, config.farm);
  config.feeders = read_feeder_settings(root, config.farm);
  config.feeding = read_feeding_settings(root, config.farm);
  for (const auto& feeder : config.feeders.feeders) config.feeding.expect_feeder_in(feeder.pond);
  config.storage = store::read_retention(root);
  config.notify = read_notify_settings(root);
  config.http = web::read_http_settings(root);
  config.bloom = read_bloom_settings(root);
  config.learning = read_learning_settings(root);
  PONDWATCH_TRY(root.finish());
  return config;
}

Result<const PondSettings*> find_pond(const FarmSettings& farm, std::string_view id) {
  if (const auto* pond = farm.find(id)) return pond;
  std::vector<std::string> ids;
  for (const auto& pond : farm.ponds()) ids.push_back(pond.id);
  return bad_input("the config has no pond \"{}\"{}", printable(id),
                   ids.empty() ? "" : fmt::format("; the nearest is \"{}\"", nearest(id, ids)));
}

}  // namespace pondwatch
