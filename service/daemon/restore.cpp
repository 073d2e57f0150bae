#include "service/daemon/restore.hpp"

#include <algorithm>

namespace pondwatch {

namespace {

Result<> restore_samples(Farm& farm, const store::Reader& reader, store::PondFilter only, Time now) {
  return reader.each_sample(only, {now - WaterHistory::span, now},
                            [&](std::string_view id, const store::Sample& sample) {
                              if (const auto* pond = farm.settings().find(id))
                                remember(farm.pond(*pond).water().history(), sample);
                            });
}

}  // namespace

Result<> restore_farm(Farm& farm, const Config& config, const store::Reader& reader, const Farm* before, Now now,
                      Time trusted_from) {
  const auto& settings = config.farm;
  // A clock that has gone back passes the times of old values again.
  if (farm.recorded_time() - now.wall > sample_period) trusted_from = Time::max();
  for (const auto& probe : PONDWATCH_TRY(reader.probes())) {
    if (const auto* pond = settings.find(probe.pond)) farm.pond(*pond).water().restore(probe, now, trusted_from);
  }
  if (before == nullptr) PONDWATCH_TRY(restore_samples(farm, reader, std::nullopt, now.wall));
  for (auto& alert : PONDWATCH_TRY(reader.open_incidents())) farm.restore(std::move(alert), now);
  for (const auto& pond : settings.ponds()) {
    if (const auto* known = before != nullptr ? before->settings().find(pond.id) : nullptr) {
      farm.pond(pond).water().history() = before->pond(*known).water().history();
      farm.resume(pond, before->pond(*known).records().kept(), now);
      continue;
    }
    if (before != nullptr) PONDWATCH_TRY(restore_samples(farm, reader, pond.id, now.wall));
    farm.resume(pond, PONDWATCH_TRY(read_books(config, pond, reader, now.wall)), now);
  }
  farm.resume(PONDWATCH_TRY(missing_ponds(config, reader, now.wall)), now);
  return {};
}

Result<PondRecords::Kept> read_books(const Config& config, const PondSettings& pond, const store::Reader& reader,
                                     Time now) {
  PondRecords records({pond, config.farm, config.feeding});
  records.restore(PONDWATCH_TRY(reader.books_since(pond.id, now)), now);
  return records.kept();
}

void remember(WaterHistory& history, const store::Sample& sample) {
  for (const auto quantity : forecast_quantities) {
    if (const auto mean = sample.of[quantity].mean()) history.set(sample.time, quantity, *mean);
  }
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
    const auto history = PONDWATCH_TRY(reader.books_since(id, now));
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
