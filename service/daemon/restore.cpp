#include "service/daemon/restore.hpp"

namespace pondwatch {

Result<> restore_farm(Farm& farm, const FarmSettings& settings, const store::Reader& reader, Now now,
                      Time trusted_from) {
  for (const auto& probe : PONDWATCH_TRY(reader.probes())) {
    if (const auto* pond = settings.find(probe.pond)) farm.pond(*pond).water().restore(probe, now, trusted_from);
  }
  const auto remember = [&](std::string_view id, const store::Sample& sample) {
    const auto* pond = settings.find(id);
    for (const auto quantity : forecast_quantities) {
      const auto mean = sample.of[quantity].mean();
      if (pond != nullptr && mean) farm.pond(*pond).water().history().set(sample.time, quantity, *mean);
    }
  };
  PONDWATCH_TRY(reader.each_sample(std::nullopt, {now.wall - WaterHistory::span, now.wall}, remember));
  for (auto& alert : PONDWATCH_TRY(reader.open_incidents())) farm.restore(std::move(alert), now);
  for (const auto& pond : settings.ponds()) {
    StoredHistory history{PONDWATCH_TRY(reader.records(pond.id))};
    history.meals = PONDWATCH_TRY(reader.meals(pond.id, {meals_needed_from(history.records, now.wall)}));
    farm.resume(pond, history, now);
  }
  return {};
}

}  // namespace pondwatch
