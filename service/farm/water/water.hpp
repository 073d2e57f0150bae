#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "proto/devices/oxygen.hpp"
#include "proto/settings/farm.hpp"
#include "proto/types/alert.hpp"
#include "proto/types/history.hpp"
#include "service/farm/water/probe_care.hpp"
#include "service/farm/water/probe_track.hpp"

namespace pondwatch {

// What one pond's probes say about its water. Where several measure a quantity, the worst counts.
// water_readings.cpp takes readings in, and water.cpp answers questions.
class Water {
 public:
  static constexpr std::size_t most_probes = 96;

  Water(const PondSettings& pond, const FarmSettings& farm)
      : pond_(pond), farm_(farm), salinity_(usual_salinity(pond)) {}

  void restore(const ProbeMemory& memory, Now now, Time trusted_from);
  ProbeCare& care() { return care_; }
  [[nodiscard]] const ProbeCare& care() const { return care_; }
  WaterHistory& history() { return history_; }
  [[nodiscard]] const WaterHistory& history() const { return history_; }

  // Calibrates and flags the reading. Returns the values that may tell of the water now, as the alarms should see them.
  Values take(LoggedReading& logged, Now now);
  // Oxygen that was taken for a repeat.
  void overhear(std::string_view sensor, Measurement oxygen, Now now);
  // Takes low oxygen as measured now where a probe keeps sending it with old times.
  void believe_insistent_lows(Now now);
  // Forgets the values entered by hand for that time, unless newer ones have replaced them.
  void withdraw(const TimedValues& entered, Now now);
  // The clock has stepped, and with it the next round and the age of values from before the start.
  void follow_clock(Now now);
  // Each quantity's value for the sample that ends: the mean of its readings, else the last one if that still holds.
  Values close_sample(Time end, Now now);
  // The probes heard or forgotten since the last call.
  void take_changes(std::deque<ProbeMemory>& changes);

  [[nodiscard]] std::span<const ProbeTrack> probes() const { return probes_; }
  [[nodiscard]] bool in_maintenance(const ProbeTrack& probe, Now now) const;
  // It has stopped changing, by itself or together with its sensor's oxygen, as when a gateway resends old values.
  [[nodiscard]] bool frozen(const ProbeTrack& probe) const;
  [[nodiscard]] bool trusted(const ProbeTrack& probe, Now now) const;
  // A device, and not a person with a meter.
  [[nodiscard]] bool is_probe(const ProbeTrack& probe) const;
  // Whether a trusted probe measures it.
  [[nodiscard]] bool watched(Quantity quantity, Now now) const;
  [[nodiscard]] bool knows(std::string_view sensor) const;
  [[nodiscard]] bool usually_reported(Quantity quantity) const;
  // A probe has been heard, or oxygen measured. People test for other things before they stock a pond.
  [[nodiscard]] bool in_use() const;
  // The one with the newest value, however old, or null.
  [[nodiscard]] const ProbeTrack* newest(Quantity quantity) const;

  // The latest trusted values.
  [[nodiscard]] Values current(Now now) const;
  // The same, but ammonia is worked out from a cautious guess where pH or temperature is unknown.
  [[nodiscard]] Values for_alarms(Now now) const;
  // What a device's oxygen is worked out with.
  [[nodiscard]] Surroundings surroundings(Now now) const;

  // What an alarm rests on: the trusted values, and what others said before they failed or fell silent lately.
  [[nodiscard]] ValuesBySensor last_words(Quantity quantity, Now now) const;
  [[nodiscard]] std::optional<Measurement> worst_word(Quantity quantity, Now now) const;
  // The level of the worst by the band's margin; `unknown` without a trusted value.
  [[nodiscard]] Level level_to_clear(Quantity quantity, Now now) const;
  // The lowest oxygen that came lately and did not count.
  [[nodiscard]] std::optional<double> doubted_oxygen(Now now) const;

 private:
  struct Tally {
    double sum = 0;
    int count = 0;
    bool changed = false;
  };

  [[nodiscard]] const Band& band(Quantity quantity) const { return pond_.species.bands[quantity]; }
  [[nodiscard]] bool is_low_oxygen(double value) const {
    return band(Quantity::oxygen).low_level(value) >= Level::medium;
  }
  [[nodiscard]] bool has_last_word(const ProbeTrack& probe, Now now) const;
  [[nodiscard]] double saturated_mg_l(Now now) const;
  [[nodiscard]] double salinity_for_ammonia(Now now) const;
  void derive_ammonia(Values& values, Now now) const;
  void keep_worse(Values& values, Quantity quantity, double value) const;

  void screen_temperature(LoggedReading& logged, Now now) const;
  void screen_percentages(LoggedReading& logged, Now now);
  std::optional<double> take_value(LoggedReading& logged, Quantity quantity, Now now);
  void take_faults(LoggedReading& logged, Now now);
  void hold_newest_until_next_round(Quantity quantity, Now now);
  std::size_t find_or_add(std::string_view sensor, Quantity quantity, Now now);
  void forget(std::size_t index);
  void forget_abandoned(Now now);

  const PondSettings& pond_;
  const FarmSettings& farm_;
  PondSalinity salinity_;
  ProbeCare care_;
  WaterHistory history_;
  std::vector<ProbeTrack> probes_;
  std::vector<Tally> tallies_;  // One for each probe.
  std::vector<ProbeMemory> forgotten_;
};

}  // namespace pondwatch
