#include "service/setup/access.hpp"

#include <algorithm>
#include <set>

#include "proto/base/strings.hpp"
#include "proto/codec/topics.hpp"
#include "proto/devices/decoder.hpp"

namespace pondwatch::setup {
namespace {

using TopicFilters = std::set<std::string>;

struct Rights {
  TopicFilters read;
  TopicFilters write;
};

std::string whole_farm_filter(const Config& config) { return fmt::format("pondwatch/{}/#", config.farm.id); }

// Where devices of other makes publish. Firmware also announces itself beside its readings, often in its last will.
Result<TopicFilters> device_filters(const Config& config) {
  const auto covers_our_topics = [&](const std::string& filter) {
    return filters_overlap(filter, whole_farm_filter(config)) ||
           (config.notify.relay_topic && topic_matches(filter, *config.notify.relay_topic));
  };
  TopicFilters filters{"tele/#", "stat/#", "+/status", "zigbee2mqtt/#"};
  for (auto& usual : SourceDecoder::discovery_filters()) filters.insert(std::move(usual));
  std::erase_if(filters, covers_our_topics);
  for (const auto& source : config.sources.entries) {
    if (covers_our_topics(source.topic)) {
      return bad_input(R"(the source topic "{}" would let sensors publish under {} or to the siren's relay; narrow it)",
                       printable(source.topic), whole_farm_filter(config));
    }
    filters.insert(source.topic);
  }
  return filters;
}

Rights rights_of(BrokerRole role, const Config& config, const TopicFilters& devices) {
  const auto& farm = config.farm.id;
  const auto every = [&](Channel channel) { return pond_topic(farm, "+", channel); };
  const auto& relay = config.notify.relay_topic;
  const auto discovery = config.notify.home_assistant_prefix.value_or("homeassistant") + "/#";

  Rights rights;
  switch (role) {
    case BrokerRole::daemon:
      rights = {.read = devices,
                .write = {every(Channel::state), every(Channel::alert), every(Channel::feed), every(Channel::receipt),
                          every(Channel::telemetry_ack), status_topic(farm), siren_topic(farm), discovery}};
      rights.read.insert(whole_farm_filter(config));
      if (relay) rights.write.insert(*relay);
      break;
    case BrokerRole::sensor:
      rights.write = devices;
      [[fallthrough]];
    case BrokerRole::drivers:
      rights.read = {every(Channel::telemetry_ack), status_topic(farm)};
      rights.write.insert(every(Channel::telemetry));
      break;
    case BrokerRole::feeder:
      rights = {.read = {every(Channel::feed), pond_topic(farm, whole_farm, Channel::record)},
                .write = {every(Channel::feed_result)}};
      break;
    case BrokerRole::person:  // Telemetry is for readings taken by hand.
      rights = {.read = {whole_farm_filter(config)},
                .write = {every(Channel::record), every(Channel::alert_ack), every(Channel::telemetry)}};
      break;
    case BrokerRole::siren:
      rights = {.read = {siren_topic(farm), status_topic(farm)}, .write = {"tele/+/LWT"}};
      if (relay) rights.read.insert(*relay);
      break;
    case BrokerRole::viewer:
      rights.read = {whole_farm_filter(config), discovery};
      break;
  }
  return rights;
}

}  // namespace

bool plain_name(std::string_view name) {
  return !name.empty() && name.size() <= 64 &&
         lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
}

Result<BrokerRole> role_of_account(std::string_view name) {
  const auto role = parse_enum<BrokerRole>(broker_role_names, name.substr(0, name.find('-')));
  if (role && plain_name(name)) return *role;
  return bad_input(
      R"("{}" is not an account's name. That is a role (sensor, siren, viewer, operator, feeder, drivers or daemon), )"
      R"(alone or with "-" and more letters or digits, such as sensor-tank1)",
      printable(name));
}

Result<std::string> access_list(const Config& config, const std::vector<std::string>& accounts) {
  const auto devices = PONDWATCH_TRY(device_filters(config));
  std::string text = "# Made from the config by `pondwatch init`; `pondwatch init --refresh` replaces it.\n";
  for (const auto& account : accounts) {
    const auto rights = rights_of(PONDWATCH_TRY(role_of_account(account)), config, devices);
    text += fmt::format("\nuser {}\n", account);
    for (const auto& [access, filters] : {std::pair{"read", &rights.read}, std::pair{"write", &rights.write}}) {
      for (const auto& filter : *filters) {
        // A line break would start a rule of its own.
        if (printable(filter, filter.size()) != filter)
          return bad_input("\"{}\" is no usable topic", printable(filter));
        text += fmt::format("topic {} {}\n", access, filter);
      }
    }
  }
  return text;
}

}  // namespace pondwatch::setup
