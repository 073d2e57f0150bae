#include "service/daemon/restore.hpp"

#include <algorithm>

namespace pondwatch {

Result<> restore_farm(Farm& farm, const Config& config, const store::Reader& reader, Now now, Time trusted_from) {
  const auto& settings = config.farm;
  // A clock that has gone back passes the times of old values again.
  if (farm.recorded_time() - now.wall > sample_period) trusted_from = Time::max();
  for (const auto& probe : PONDWATCH_TRY(reader.probes())) {
    if (const auto* pond = settings.find(probe.pond)) farm.pond(*pond).water().restore(probe, now, trusted_from);
  }
  PONDWATCH_TRY(restore_samples(farm, settings, reader, now.wall));
  for (auto& alert : PONDWATCH_TRY(reader.open_incidents())) farm.restore(std::move(alert), now);
  for (const auto& pond : settings.ponds()) {
    StoredHistory history{PONDWATCH_TRY(reader.records(pond.id))};
    history.meals = PONDWATCH_TRY(reader.meals(pond.id, {meals_needed_from(history.records, now.wall)}));
    farm.resume(pond, history, now);
  }
  farm.resume(PONDWATCH_TRY(missing_ponds(config, reader, now.wall)), now);
  return {};
}

Result<> restore_samples(Farm& farm, const FarmSettings& settings, const store::Reader& reader, Time now) {
  const auto remember = [&](std::string_view id, const store::Sample& sample) {
    const auto* pond = settings.find(id);
    if (pond == nullptr) return;
    auto& history = farm.pond(*pond).water().history();
    for (const auto quantity : forecast_quantities) {
      const auto mean = sample.of[quantity].mean();
      if (mean && !history.at(sample.time, quantity)) history.set(sample.time, quantity, *mean);
    }
  };
  return reader.each_sample(std::nullopt, {now - WaterHistory::span, now}, remember);
}

Result<std::vector<std::string>> missing_ponds(const Config& config, const store::Reader& reader, Time now) {
  auto ponds = PONDWATCH_TRY(reader.ponds());
  std::erase_if(ponds, [&](const std::string& id) { return id == whole_farm || config.farm.find(id) != nullptr; });
  if (ponds.empty()) return ponds;

  const auto lately = now - 7 * 24h;
  const auto probes = PONDWATCH_TRY(reader.probes());
  const auto alerts = PONDWATCH_TRY(reader.open_incidents());
  std::vector<std::string> missing;
  for (const auto& id : ponds) {
    const StoredHistory history{PONDWATCH_TRY(reader.records(id))};
    const bool in_use =
        std::ranges::any_of(probes,
                            [&](const ProbeMemory& probe) { return probe.pond == id && probe.time > lately; }) ||
        (!history.records.empty() && history.records.back().received > lately);
    const bool alarmed = std::ranges::any_of(alerts, [&](const Alert& alert) {
      return alert.pond == id && alert.subject.about_water() && alert.level >= Level::medium;
    });
    if (alarmed || (in_use && ends_with_a_crop(history.records))) missing.push_back(id);
  }
  return missing;
}

}  // namespace pondwatch
