#include "drivers/feeder/settings.hpp"

#include <cmath>
#include <set>

namespace pondwatch {
namespace {

PondFeeder read_pond_feeder(const Section& entry, const FarmSettings& farm) {
  PondFeeder feeder{.pond = read_pond_id(entry, farm)};
  const auto rate = entry.number("grams_per_second", 0.01, 100'000);
  if (!rate) entry.reject("grams_per_second", "is required: weigh what the feeder gives in a timed run");
  feeder.grams_per_second = rate.value_or(1);
  if (const auto seconds = entry.number("max_run_s", 0.1, to_seconds(longest_relay_timer))) {
    feeder.max_run = Millis{std::lround(*seconds * 1000)};
  }
  feeder.output = read_output(entry);
  return feeder;
}

}  // namespace

FeederSettings read_feeder_settings(const Section& root, const FarmSettings& farm) {
  FeederSettings settings;
  std::set<std::string> ponds;
  std::set<std::string> relays;
  for (const auto& entry : root.tables("feeders")) {
    auto feeder = read_pond_feeder(entry, farm);
    if (!ponds.insert(feeder.pond).second) entry.reject("pond", "has a feeder already; each would give the whole meal");
    if (const auto relay = relay_identity(feeder.output); !relay.empty() && !relays.insert(relay).second) {
      entry.reject("output", "is the same relay as an earlier feeder's, which would get both ponds' meals");
    }
    settings.feeders.push_back(std::move(feeder));
  }
  return settings;
}

std::vector<std::string> feeder_warnings(const FeederSettings& settings) {
  std::vector<std::string> warnings;
  for (const auto& feeder : settings.feeders) {
    if (!has_timer(feeder.output)) {
      warnings.push_back(fmt::format(
          "Pond {}'s relay has no timer. If this box dies mid-dose, the motor runs until the feeder starts again.",
          feeder.pond));
    }
  }
  return warnings;
}

}  // namespace pondwatch
