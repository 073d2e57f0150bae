#include "service/farm/water/water.hpp"

#include <algorithm>

#include "proto/types/chemistry.hpp"

namespace pondwatch {
namespace {

// A failed probe's last word keeps an alarm open this long although another probe finds good water.
constexpr Millis last_word_lasts = 2h;

// Larger is worse: the level, then the nearness to the first limit.
std::pair<Level, double> badness(const Band& band, double value) {
  constexpr double far = -1e9;
  return {band.level(value),
          std::max(band.under ? band.under->front() - value : far, band.over ? value - band.over->front() : far)};
}

void derive_ammonia(Values& values) {
  const auto total = values[Quantity::total_ammonia];
  const auto temperature = values[Quantity::temperature];
  const auto ph = values[Quantity::ph];
  if (total && temperature && ph) values[Quantity::ammonia] = *total * unionised_ammonia_share(*temperature, *ph);
}

}  // namespace

double clearing_margin(Quantity quantity, const Band& band) {
  if (const double fixed = facts(quantity).clearing_margin; fixed > 0) return fixed;
  if (band.over) return band.over->front() / 10;
  return band.under ? band.under->front() / 10 : 0;
}

void Water::restore(const ProbeMemory& memory, Now now, Time trusted_from) {
  probes_[find_or_add(memory.sensor, memory.quantity, now)] = ProbeTrack(memory, now, trusted_from);
}

// Zero is what a thermometer with a shorted line reports, and warm water does not get there in one step.
void Water::screen_cold_zero(LoggedReading& logged, Now now) const {
  constexpr double clearly_warm_c = 5;
  auto& temperature = logged.reading.values[Quantity::temperature];
  if (temperature != 0.0) return;
  const auto& cold = bands_[Quantity::temperature].under;
  if (current(now)[Quantity::temperature].value_or(cold ? cold->back() : 0) <= clearly_warm_c) return;
  temperature.reset();
  logged.reading.faults.push_back({Quantity::temperature, "impossible value 0"});
}

Values Water::take(LoggedReading& logged, Now now) {
  auto& reading = logged.reading;
  screen_cold_zero(logged, now);
  logged.maintenance = care_.maintenance_until(reading.sensor, logged.time).has_value();
  const auto age = now.wall - logged.time;
  const auto sample = sample_end(logged.time);

  Values news;
  for (const auto quantity : measured_quantities) {
    auto& value = reading.values[quantity];
    if (!value) continue;
    value = care_.corrected(reading.sensor, quantity, *value, logged.time);
    logged.flags[quantity] = Quality::not_evaluated;
    if (sample <= now.wall && logged.counts() && !history_.at(sample, quantity)) {
      history_.set(sample, quantity, *value);
    }
    if (!logged.counts() || age > news_span(reading.sensor, quantity)) continue;
    const auto index = find_or_add(reading.sensor, quantity, now);
    if (sample > now.wall) {
      tallies_[index].sum += *value;
      ++tallies_[index].count;
    }
    if (probes_[index].has_newer_than(logged.time, now)) continue;
    logged.flags[quantity] = probes_[index].take(*value, logged.time, now);
    tallies_[index].changed = true;
    news[quantity] = value;
  }

  for (const auto& [quantity, reason] : reading.faults) {
    if (quantity) logged.flags[*quantity] = Quality::fail;
    if (!logged.counts() || age > late_after) continue;
    if (quantity) {
      probes_[find_or_add(reading.sensor, *quantity, now)].take_fault(reason, now);
      continue;
    }
    for (auto& probe : probes_) {
      if (probe.sensor() == reading.sensor) probe.take_missed_poll(reason, now);
    }
  }
  return news;
}

void Water::withdraw(const TimedValues& entered) {
  for (auto index = probes_.size(); index-- > 0;) {
    const auto& probe = probes_[index];
    if (probe.sensor() == hand_sensor && probe.time() == entered.time && entered.values[probe.quantity()])
      forget(index);
  }
}

Values Water::close_sample(Time end, Now now) {
  Values values;
  PerQuantity<bool> read;
  for (std::size_t i = 0; i < probes_.size(); ++i) {
    const auto& probe = probes_[i];
    const double sum = std::exchange(tallies_[i].sum, 0);
    const int count = std::exchange(tallies_[i].count, 0);
    if (!trusted(probe, now)) continue;
    keep_worse(values, probe.quantity(), count > 0 ? sum / count : *probe.value());
    read[probe.quantity()] = read[probe.quantity()] || count > 0;
  }
  for (const auto quantity : forecast_quantities) {
    if (read[quantity]) history_.set(end, quantity, *values[quantity]);
  }
  derive_ammonia(values);
  forget_abandoned(now);
  return values;
}

bool Water::in_maintenance(const ProbeTrack& probe, Now now) const {
  return care_.maintenance_until(probe.sensor(), now.wall).has_value();
}

bool Water::frozen(const ProbeTrack& probe) const {
  return probe.frozen() || std::ranges::any_of(probes_, [&](const ProbeTrack& other) {
           return other.quantity() == Quantity::oxygen && other.frozen() && other.sensor() == probe.sensor() &&
                  std::ranges::all_of(probes_, [&](const ProbeTrack& part) {
                    return part.sensor() != probe.sensor() || part.unchanged_for() >= other.unchanged_for();
                  });
         });
}

bool Water::trusted(const ProbeTrack& probe, Now now) const {
  return !probe.stale(now.steady) && !frozen(probe) && !in_maintenance(probe, now);
}

bool Water::watched(Quantity quantity, Now now) const {
  return std::ranges::any_of(probes_, [&](const ProbeTrack& probe) {
    return probe.quantity() == quantity && !probe.by_hand() && trusted(probe, now);
  });
}

bool Water::knows(std::string_view sensor) const {
  return std::ranges::any_of(probes_, [&](const ProbeTrack& probe) { return probe.sensor() == sensor; });
}

bool Water::usually_reported(Quantity quantity) const {
  const auto source = quantity == Quantity::ammonia ? Quantity::total_ammonia : quantity;
  return std::ranges::any_of(probes_,
                             [&](const ProbeTrack& probe) { return probe.quantity() == source && !probe.by_hand(); });
}

Values Water::current(Now now) const {
  Values values;
  for (const auto& probe : probes_) {
    if (trusted(probe, now)) keep_worse(values, probe.quantity(), *probe.value());
  }
  derive_ammonia(values);
  return values;
}

SourceDecoder::LatestWater Water::for_conversions(Now now) const {
  SourceDecoder::LatestWater latest{current(now)};
  for (const auto& probe : probes_) {
    if (probe.quantity() != Quantity::salinity) continue;
    latest.old_salinity_ppt = std::max(latest.old_salinity_ppt, probe.value());
  }
  return latest;
}

Level Water::level_to_clear(Quantity quantity, Now now) const {
  const auto& band = bands_[quantity];
  const double margin = clearing_margin(quantity, band);
  const auto value = current(now)[quantity];
  if (!value) return Level::unknown;
  auto level = band.level(*value, margin);
  for (const auto& probe : probes_) {
    const bool lately = !probe.by_hand() && probe.age(now.steady) <= last_word_lasts && !in_maintenance(probe, now);
    if (probe.quantity() == quantity && probe.value() && (lately || trusted(probe, now))) {
      level = std::max(level, band.level(*probe.value(), margin));
    }
  }
  return level;
}

MealWater Water::for_meal(Now now) const {
  const auto pick = [&](Quantity quantity) {
    std::optional<MealWater::Value> probed;
    std::optional<MealWater::Value> by_hand;
    for (const auto& probe : probes_) {
      if (probe.quantity() != quantity || !trusted(probe, now)) continue;
      const MealWater::Value found{*probe.value(), probe.age(now.steady)};
      if (probe.by_hand()) {
        if (!by_hand || found.age < by_hand->age) by_hand = found;
      } else if (!probed || badness(bands_[quantity], found.value) > badness(bands_[quantity], probed->value)) {
        probed = found;
      }
    }
    // A person who measures after the probe did is checking it.
    return by_hand && (!probed || by_hand->age <= probed->age) ? by_hand : probed;
  };
  return {pick(Quantity::oxygen), pick(Quantity::temperature)};
}

void Water::take_changes(std::string_view pond, std::vector<ProbeMemory>& changes) {
  for (auto& memory : std::exchange(forgotten_, {})) {
    memory.pond = pond;
    changes.push_back(std::move(memory));
  }
  for (std::size_t i = 0; i < probes_.size(); ++i) {
    if (std::exchange(tallies_[i].changed, false)) changes.push_back(probes_[i].memory(pond));
  }
}

std::size_t Water::find_or_add(const std::string& sensor, Quantity quantity, Now now) {
  for (std::size_t i = 0; i < probes_.size(); ++i) {
    if (probes_[i].quantity() == quantity && probes_[i].sensor() == sensor) return i;
  }
  if (probes_.size() >= most_probes) {
    const auto oldest =
        std::ranges::max_element(probes_, {}, [&](const ProbeTrack& probe) { return probe.age(now.steady); });
    forget(static_cast<std::size_t>(oldest - probes_.begin()));
  }
  probes_.emplace_back(sensor, quantity, now);
  tallies_.push_back({.changed = true});
  return probes_.size() - 1;
}

void Water::forget(std::size_t index) {
  if (forgotten_.size() < most_probes) forgotten_.emplace_back(probes_[index].memory("")).retired = true;
  probes_.erase(probes_.begin() + static_cast<std::ptrdiff_t>(index));
  tallies_.erase(tallies_.begin() + static_cast<std::ptrdiff_t>(index));
}

// A probe that was replaced or taken away would otherwise be reported silent for ever. A pond's only oxygen probe is.
void Water::forget_abandoned(Now now) {
  for (auto index = probes_.size(); index-- > 0;) {
    const auto& probe = probes_[index];
    const auto age = probe.age(now.steady);
    const bool replaced = age > 24h && !probe.fault() && watched(probe.quantity(), now);
    const bool removed = age > 7 * 24h && (probe.quantity() != Quantity::oxygen || watched(probe.quantity(), now));
    if (probe.by_hand() ? age > 48h : replaced || removed) forget(index);
  }
}

void Water::keep_worse(Values& values, Quantity quantity, double value) const {
  auto& kept = values[quantity];
  const auto& band = bands_[quantity];
  if (!kept) {
    kept = value;
  } else if (!band.watched()) {
    kept = facts(quantity).lower_is_worse ? std::min(*kept, value) : std::max(*kept, value);
  } else if (badness(band, value) > badness(band, *kept)) {
    kept = value;
  }
}

}  // namespace pondwatch
