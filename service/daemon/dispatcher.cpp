#include "service/daemon/dispatcher.hpp"

#include <algorithm>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/system/log.hpp"
#include "service/learning/models_in_use.hpp"

namespace pondwatch {
namespace {

Subject flood_subject() { return {AlertKind::system, std::nullopt, "flood"}; }

// Salinity changes slowly, and taking a salty pond for fresh would overstate its oxygen, so an old value stands in.
Values for_conversions(const Water& water, Now now) {
  auto values = water.current(now);
  if (values[Quantity::salinity]) return values;
  for (const auto& probe : water.probes()) {
    if (probe.quantity() != Quantity::salinity) continue;
    values[Quantity::salinity] = std::max(values[Quantity::salinity], probe.value());
  }
  return values;
}

}  // namespace

Dispatcher::Dispatcher(const Config& config, Farm& farm, store::Store& store, Activity& activity, Now now)
    : config_(config),
      texts_(Texts::in(config.farm.language)),
      farm_(farm),
      store_(store),
      activity_(activity),
      sources_(config.sources, config.farm) {
  if (config.bloom.model) {
    if (auto loaded = load_bloom_watch(config.bloom)) {
      bloom_ = std::move(*loaded);
    } else {
      bloom_problem_ = loaded.error();
    }
  }
  for (const auto& pond : farm.ponds()) {
    if (pond.book().find(flood_subject()) != nullptr) flooded_at_[&pond.settings()] = now.steady;
  }
}

std::optional<Receipt> Dispatcher::handle(const store::Arrival& arrival, Now now) {
  const auto topic = parse_topic(arrival.topic);
  if (!topic || topic->farm != config_.farm.id) {
    take_source(arrival, now);
    return std::nullopt;
  }
  ++activity_.messages;
  const auto* pond = config_.farm.find(topic->pond);
  const auto channel = topic->channel;
  if (channel == Channel::alert_ack) return take_alert_ack(arrival, now);
  if (channel == Channel::record && (pond != nullptr || topic->pond == whole_farm)) {
    return take_record(pond, arrival, now);
  }
  if (pond == nullptr) return refuse(arrival, "unknown pond", "the config has no such pond", now);
  if (channel == Channel::telemetry) return take_telemetry(*pond, arrival, now);
  if (channel == Channel::feed_result) take_feed_result(*pond, arrival, now);
  return std::nullopt;
}

Receipt Dispatcher::take_telemetry(const PondSettings& pond, const store::Arrival& arrival, Now now) {
  std::string_view remark;
  auto reading = decode_reading(arrival.payload, &remark);
  if (!reading) {
    const auto& reason = reading.error().message;
    if (!arrival.retained) farm_.take_unreadable(pond, reason, now);
    activity_.refuse(reason, arrival.topic, "", now.steady);
    return {"", Verdict::refused, reason};
  }
  if (!remark.empty()) activity_.refuse(remark, arrival.topic, "", now.steady);
  auto fault = reading->faults.empty() ? "" : reading->faults.front().reason;
  const bool usable = any_known(reading->values);
  const auto verdict = take_reading(pond, std::move(*reading), arrival, now);
  return {"", usable ? verdict : Verdict::refused, std::move(fault)};
}

void Dispatcher::take_source(const store::Arrival& arrival, Now now) {
  const auto latest = [&](std::string_view id) {
    return for_conversions(farm_.pond(*config_.farm.find(id)).water(), now);
  };
  auto outcome =
      sources_.decode(arrival.topic, arrival.payload, arrival.retained, {arrival.received, now.steady}, latest);
  if (outcome.unassigned && activity_.unassigned.note(std::move(*outcome.unassigned))) activity_.news = true;
  if (!outcome.readings.empty() || !outcome.refusals.empty()) ++activity_.messages;
  for (auto& [id, reason] : outcome.refusals) {
    activity_.refuse(reason, arrival.topic, "", now.steady);
    if (!arrival.retained && outcome.readings.empty())
      farm_.take_unreadable(*config_.farm.find(id), std::move(reason), now);
  }
  for (auto& [id, reading] : outcome.readings) take_reading(*config_.farm.find(id), std::move(reading), arrival, now);
}

Verdict Dispatcher::take_reading(const PondSettings& pond, Reading reading, const store::Arrival& arrival, Now now) {
  LoggedReading logged{.pond = pond.id, .reading = std::move(reading), .received = arrival.received};
  const bool within_limit = gate_.pass(logged, now.steady);
  if (arrival.retained && logged.reading.time != logged.time) {
    activity_.refuse("retained reading of unknown age", arrival.topic, "", now.steady);
    return Verdict::refused;
  }
  if (!within_limit) {
    // A flood must not hide bad water. The store is spared it, as even a look-up remembers the sensor's name.
    farm_.take(pond, logged, now);
    note_flood(pond, logged.reading.sensor, now);
    activity_.refuse("over the flood limit", arrival.topic, logged.reading.sensor, now.steady);
    return Verdict::refused;
  }
  const auto novelty = store_.screen_repeats(logged, now);
  // An echo may be a live reading, so the alarms see it.
  if (novelty != store::Novelty::repeat) farm_.take(pond, logged, now);
  if (novelty != store::Novelty::fresh) {
    ++activity_.duplicates;
    return Verdict::duplicate;
  }
  if (const auto& faults = logged.reading.faults; !faults.empty()) {
    activity_.refuse("impossible or missing value", arrival.topic, faults.front().reason, now.steady);
  }
  if (!store_.add(logged, now)) {
    activity_.refuse("no room to store it", arrival.topic, "", now.steady);
    return Verdict::refused;
  }
  if (any_known(logged.reading.values)) ++activity_.readings;
  if (logged.received - logged.time > late_after) ++activity_.late;
  return Verdict::accepted;
}

Receipt Dispatcher::take_record(const PondSettings* pond, const store::Arrival& arrival, Now now) {
  auto record = decode_record(arrival.payload);
  if (!record) return refuse(arrival, "invalid record", record.error().message, now);
  if (store_.has_record(pond != nullptr ? pond->id : whole_farm, record->id)) {
    return {record->id, Verdict::duplicate, texts_("alerts.duplicate_record")};
  }
  const auto body = record->body;
  const auto load = [&] { return whole_history(*pond).value_or(StoredHistory{}); };
  auto receipt = farm_.take(pond, std::move(*record), now, load);
  if (receipt.verdict == Verdict::refused) return refuse(arrival, "invalid record", receipt.message, now);
  if (const auto* lab = std::get_if<record::Lab>(&body); lab != nullptr && bloom_) {
    auto [condition, note] = bloom_->assess(pond->name, *lab, texts_);
    if (condition) farm_.report(pond, *condition, now);
    receipt.message = std::move(note);
  }
  return receipt;
}

Receipt Dispatcher::take_alert_ack(const store::Arrival& arrival, Now now) {
  const auto ack = decode_alert_ack(arrival.payload);
  if (!ack) return refuse(arrival, "invalid acknowledgement", ack.error().message, now);
  // It would acknowledge the incident again at every reconnection, however much worse it has become.
  if (arrival.retained) return refuse(arrival, "retained acknowledgement", "", now);
  if (farm_.acknowledge(*ack, now)) return {ack->id};
  auto ended = store_.incident(ack->id);
  if (!ended) return refuse(arrival, "unknown alert", texts_("alerts.no_such_alert"), now);
  farm_.acknowledge_ended(std::move(*ended), ack->by, now);
  return {ack->id};
}

void Dispatcher::take_feed_result(const PondSettings& pond, const store::Arrival& arrival, Now now) {
  if (const auto result = decode_feed_result(arrival.payload)) {
    farm_.take(pond, *result, now);
  } else {
    refuse(arrival, "invalid feed result", result.error().message, now);
  }
}

void Dispatcher::note_flood(const PondSettings& pond, std::string_view sensor, Now now) {
  if (!flooded_at_.insert_or_assign(&pond, now.steady).second) return;
  farm_.report(&pond,
               {flood_subject(), Level::medium,
                texts_("alerts.system.flood", {{"pond", pond.name},
                                               {"sensor", printable(sensor)},
                                               {"rate", fmt::format("{}", SensorGate::messages_per_second)}})},
               now);
}

void Dispatcher::review_floods(Now now) {
  std::erase_if(flooded_at_, [&](const auto& entry) {
    const bool over = now.steady - entry.second > 15min;
    if (over) farm_.report(entry.first, {flood_subject()}, now);
    return over;
  });
}

Result<StoredHistory> Dispatcher::whole_history(const PondSettings& pond) const {
  StoredHistory history{PONDWATCH_TRY(store_.records(pond.id))};
  history.meals = PONDWATCH_TRY(store_.meals(pond.id));
  return history;
}

Receipt Dispatcher::refuse(const store::Arrival& arrival, std::string_view reason, std::string detail, Now now) {
  activity_.refuse(reason, arrival.topic, detail, now.steady);
  return {message_id(arrival.payload), Verdict::refused, std::move(detail)};
}

}  // namespace pondwatch
