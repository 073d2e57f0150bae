#include "service/daemon/live_view.hpp"

#include <algorithm>

namespace pondwatch {
namespace {

std::vector<web::ProbeStatus> sensors_of(const Water& water, Time now) {
  std::vector<web::ProbeStatus> sensors;
  for (const auto& probe : water.probes()) {
    if (probe.by_hand()) continue;
    auto found = std::ranges::find(sensors, probe.sensor(), &web::ProbeStatus::sensor);
    if (found == sensors.end()) {
      found = sensors.insert(found, {probe.sensor(), {}, water.care().maintenance_until(probe.sensor(), now)});
    }
    if (probe.value()) found->heard_at = std::max(found->heard_at, {probe.time()});
    const auto* calibration = water.care().calibration(probe.sensor(), probe.quantity(), now);
    found->quantities.push_back(
        {probe.quantity(), probe.raw(), calibration != nullptr ? std::optional(*calibration) : std::nullopt});
  }
  return sensors;
}

Values last_by_hand(const Pond& pond) {
  Values values;
  if (!pond.settings().read_by_hand) return values;
  for (const auto quantity : measured_quantities) {
    const auto* newest = pond.water().newest(quantity);
    if (newest != nullptr && !pond.water().is_probe(*newest)) values[quantity] = newest->value();
  }
  return values;
}

// With no record and no meal, a crop's figures and questions move only by the day.
constexpr Millis closed_books_read_every = 10min;

}  // namespace

void LiveView::refresh(Engine& engine, Now now, bool whole) {
  const auto& farm = engine.core().farm();
  for (const auto* pond : engine.take_touched()) refresh(*pond, now, whole);
  const std::lock_guard lock(mutex_);
  if (whole) std::erase_if(ponds_, [&](const auto& entry) { return farm.settings().find(entry.first) == nullptr; });
  farm_alerts_ = farm.book().open();
}

// Only this thread changes `ponds_`, so it can read them without the lock.
void LiveView::refresh(const Pond& pond, Now now, bool is_new) {
  const auto known = ponds_.find(pond.settings().id);
  auto shown = is_new || known == ponds_.end() ? Shown{.snapshot = {.id = pond.settings().id}} : known->second;
  auto& snapshot = shown.snapshot;
  snapshot.state = pond.state(now);
  snapshot.probes = sensors_of(pond.water(), now.wall);
  snapshot.last_by_hand = last_by_hand(pond);
  // A reading is no reason to unpack the books, nor to work them out in the middle of a burst of records.
  if (pond.records().at_hand() || shown.feeding_reports != pond.feeding_reports() ||
      (snapshot.cut && snapshot.cut->until <= now.wall) ||
      now.steady - shown.books_read_at >= closed_books_read_every) {
    snapshot.crop = pond.records().latest_summary(now.wall);
    snapshot.questions = pond.records().questions(now.wall);
    snapshot.hold = pond.meals().hold(now.wall);
    snapshot.override_g = pond.meals().override_g(now.wall);
    snapshot.cut = pond.meals().cut(now.wall);
    shown.feeding_reports = pond.feeding_reports();
    shown.books_read_at = now.steady;
  }
  const std::lock_guard lock(mutex_);
  ponds_[pond.settings().id] = Shown(shown);  // A new copy has no spare capacity.
}

void LiveView::report(web::Health health, std::vector<web::Metric> metrics) {
  const std::lock_guard lock(mutex_);
  health_ = health;
  metrics_ = std::move(metrics);
  reported_at_ = std::chrono::steady_clock::now();
}

std::vector<web::PondSnapshot> LiveView::ponds() const {
  const std::lock_guard lock(mutex_);
  std::vector<web::PondSnapshot> all;
  all.reserve(ponds_.size());
  for (const auto& [id, shown] : ponds_) all.push_back(shown.snapshot);
  return all;
}

std::optional<web::PondSnapshot> LiveView::pond(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  const auto found = ponds_.find(id);
  return found == ponds_.end() ? std::nullopt : std::optional(found->second.snapshot);
}

std::vector<Alert> LiveView::farm_alerts() const {
  const std::lock_guard lock(mutex_);
  return farm_alerts_;
}

std::vector<Alert> LiveView::open_alerts() const {
  const std::lock_guard lock(mutex_);
  auto alerts = farm_alerts_;
  for (const auto& [id, shown] : ponds_) {
    alerts.insert(alerts.end(), shown.snapshot.state.alerts.begin(), shown.snapshot.state.alerts.end());
  }
  return alerts;
}

web::Health LiveView::health() const {
  const std::lock_guard lock(mutex_);
  auto health = health_;
  health.loop_alive = std::chrono::steady_clock::now() - reported_at_ < 15s;
  return health;
}

std::vector<web::Metric> LiveView::metrics() const {
  const std::lock_guard lock(mutex_);
  return metrics_;
}

Result<Receipt> LiveView::submit(std::string_view pond, web::Inbox inbox, std::string payload) {
  const auto channel = inbox == web::Inbox::record ? Channel::record : Channel::alert_ack;
  auto answer = post_(pond, channel, std::move(payload));
  if (answer.wait_for(8s) != std::future_status::ready) return fail("the daemon is busy; it will handle this shortly");
  return answer.get();
}

}  // namespace pondwatch
