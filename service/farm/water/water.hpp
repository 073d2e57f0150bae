#pragma once

#include <optional>
#include <span>
#include <vector>

#include "proto/devices/decoder.hpp"
#include "proto/types/history.hpp"
#include "service/farm/water/probe_care.hpp"
#include "service/farm/water/probe_track.hpp"

namespace pondwatch {

// The newest trusted readings, hand readings included; of several oxygen probes, the lowest.
struct MealWater {
  struct Value {
    double value = 0;
    Millis age{};
  };
  std::optional<Value> oxygen;
  std::optional<Value> temperature;
};

// What one pond's probes say about its water. Where several measure a quantity, the worst counts.
class Water {
 public:
  static constexpr std::size_t most_probes = 96;  // Beyond this, the one silent longest is forgotten.

  explicit Water(const Bands& bands) : bands_(bands) {}

  void restore(const ProbeMemory& memory, Now now, Time trusted_from);
  ProbeCare& care() { return care_; }
  [[nodiscard]] const ProbeCare& care() const { return care_; }
  WaterHistory& history() { return history_; }

  // Calibrates and flags the reading. Returns the values that are their probe's newest and recent enough to judge.
  Values take(LoggedReading& logged, Now now);
  // Forgets the values entered by hand for that time, unless newer ones have replaced them.
  void withdraw(const TimedValues& entered);
  // Each quantity's value for the sample that ends: the mean of its readings, else the last one if that still holds.
  Values close_sample(Time end, Now now);

  [[nodiscard]] std::span<const ProbeTrack> probes() const { return probes_; }
  [[nodiscard]] bool in_maintenance(const ProbeTrack& probe, Now now) const;
  // It has stopped changing, by itself or together with its sensor's oxygen, as when a gateway resends old values.
  [[nodiscard]] bool frozen(const ProbeTrack& probe) const;
  [[nodiscard]] bool trusted(const ProbeTrack& probe, Now now) const;
  // Whether a trusted probe, other than a person, measures it.
  [[nodiscard]] bool watched(Quantity quantity, Now now) const;
  [[nodiscard]] bool knows(std::string_view sensor) const;
  [[nodiscard]] bool usually_reported(Quantity quantity) const;

  // The latest trusted values.
  [[nodiscard]] Values current(Now now) const;
  // The same with the last salinity, however old, for turning % saturation into mg/L.
  [[nodiscard]] SourceDecoder::LatestWater for_conversions(Now now) const;
  // The worst of them by the band's margin, and of what probes said before they failed lately.
  [[nodiscard]] Level level_to_clear(Quantity quantity, Now now) const;
  [[nodiscard]] MealWater for_meal(Now now) const;

  // The probes heard or forgotten since the last call.
  void take_changes(std::string_view pond, std::vector<ProbeMemory>& changes);

 private:
  struct Tally {
    double sum = 0;
    int count = 0;
    bool changed = false;
  };

  std::size_t find_or_add(const std::string& sensor, Quantity quantity, Now now);
  void forget(std::size_t index);
  void forget_abandoned(Now now);
  void screen_cold_zero(LoggedReading& logged, Now now) const;
  void keep_worse(Values& values, Quantity quantity, double value) const;

  const Bands& bands_;
  ProbeCare care_;
  WaterHistory history_;
  std::vector<ProbeTrack> probes_;
  std::vector<Tally> tallies_;  // One for each probe.
  std::vector<ProbeMemory> forgotten_;
};

// How far past a limit, towards good water, a value has to be before an alarm eases.
double clearing_margin(Quantity quantity, const Band& band);

}  // namespace pondwatch
