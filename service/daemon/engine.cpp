#include "service/daemon/engine.hpp"

#include <algorithm>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/system/log.hpp"
#include "service/daemon/restore.hpp"

namespace pondwatch {
namespace {

constexpr Millis prune_every = 1h;
constexpr Millis lock_patience = 2min;  // For an import, before its lock counts as a storage fault.

template <class T>
void move_all(std::vector<T>& from, std::vector<T>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

Engine::Site::Site(std::shared_ptr<const Config> settings, const Models& models, const Farm::Start& start)
    : config(std::move(settings)),
      farm(config->farm, config->feeding, models, start),
      system_alerts(farm, Texts::in(config->farm.language)) {}

Engine::Engine(std::unique_ptr<store::Store> store, Models models, Ports ports, Start start)
    : store_(std::move(store)), models_(std::move(models)), ports_(std::move(ports)), start_(std::move(start)) {}

Engine::~Engine() = default;

Result<std::unique_ptr<Engine>> Engine::start(const std::shared_ptr<const Config>& config, Models models, Ports ports,
                                              Start start, Now now) {
  auto opened = PONDWATCH_TRY(store::Store::open(config->farm.data_dir, now));
  std::unique_ptr<Engine> engine(new Engine(std::move(opened), std::move(models), std::move(ports), std::move(start)));
  if (const auto site = engine->open_site(config, now); !site) {
    // Ponds have to be watched even if nothing about them can be read.
    engine->store_->give_up(site.error(), now);
    PONDWATCH_TRY(engine->open_site(config, now));
  }
  engine->outbox_ = Outbox(engine->store_->reader().outbox().value_or(std::vector<store::Outgoing>{}));
  engine->prune_at_ = now.steady;
  return engine;
}

Result<> Engine::open_site(const std::shared_ptr<const Config>& config, Now now) {
  const auto mark = fmt::format("{}{}-", start_.run_mark, ++sites_opened_);
  auto site = std::make_unique<Site>(config, models_, Farm::Start{now, start_.built, store_->clock(), mark});
  PONDWATCH_TRY(restore_farm(site->farm, config->farm, store_->reader(), now, start_.booted));
  site->dispatcher.emplace(*config, site->farm, *store_, activity_, now);
  site_ = std::move(site);
  return {};
}

Result<> Engine::reconfigure(const std::shared_ptr<const Config>& config, Moment at) {
  PONDWATCH_TRY(flush(at));
  PONDWATCH_TRY(open_site(config, at.now));
  prune_at_ = at.now.steady;
  short_of_room_at_.reset();
  return {};
}

void Engine::set_models(Models models) {
  models_ = std::move(models);
  farm().set_models(models_);
}

std::optional<Receipt> Engine::handle(const store::Arrival& arrival, Moment at) {
  if (arrival.ticket != 0) {
    store_->begin_message(arrival.ticket);
    pacer_.note_message(at.real);
  }
  auto receipt = site_->dispatcher->handle(arrival, at.now);
  if (const auto from = parse_topic(arrival.topic); receipt && from && from->channel != Channel::telemetry) {
    collect_effects();  // So that the next message finds this record among those stored.
    receipts_.emplace_back(topic(from->pond, Channel::receipt), *receipt);
    answer_owed_ = answer_owed_ || receipt->verdict != Verdict::refused;
  }
  return receipt;
}

Receipt Engine::with_storage_warning(Receipt receipt) const {
  const auto* warning = site_->system_alerts.find("storage");
  if (warning != nullptr && receipt.verdict != Verdict::refused) {
    receipt.message += (receipt.message.empty() ? "" : " ") + warning->message;
  }
  return receipt;
}

void Engine::step(Moment at, std::optional<std::string_view> feeding_waits) {
  if (const auto damage = store_->take_damage()) system_alerts().report(*damage, at.now);
  system_alerts().end_acknowledged_damage(at.now);
  site_->dispatcher->review_floods(at.now);
  if (storage_problem_ || !store_->available()) feeding_waits = "storage";
  if (system_alerts().meal_log_lost()) feeding_waits = "meal_log";
  farm().tick(at.now, feeding_waits);

  collect_effects();
  save_decisions(at);
  if (at.now.steady >= prune_at_ && !pacer_.failing_since()) prune(at);
  publish_all(at.now);
}

std::optional<Millis> Engine::real_deadline(Millis real) const {
  const auto commit_at = pacer_.deadline();
  // Confirmations are stored promptly, or a restart would announce the same alerts again.
  if (!outbox_.awaiting_answers() && !acks_.held_back()) return commit_at;
  return std::min(commit_at.value_or(Millis::max()), real + 20ms);
}

Result<> Engine::flush(Moment at) {
  collect_effects();
  for (const auto id : outbox_.settle()) store_->changes().delivered.push_back(id);
  auto saved = commit({.checkpoint = true, .sync = true}, at);
  publish_all(at.now);
  return saved;
}

// Moves the farm's effects into the store's next commit, and into what this step will publish.
void Engine::collect_effects() {
  auto fresh = farm().take_effects();
  auto& changes = store_->changes();
  for (const auto& alert : fresh.alerts) {
    changes.alerts.push_back(alert);
    outbox_.add(changes.outgoing.emplace_back(outbox_.prepare(topic(alert.pond, Channel::alert), encode(alert))));
  }
  changes.meals.insert(changes.meals.end(), fresh.results.begin(), fresh.results.end());
  move_all(fresh.records, changes.records);
  move_all(fresh.alerts, effects_.alerts);
  move_all(fresh.states, effects_.states);
  move_all(fresh.results, effects_.results);
  move_all(fresh.orders, effects_.orders);
}

void Engine::save_decisions(Moment at) {
  store::Store::Commit how;
  how.once.meals = std::exchange(effects_.orders, {});
  for (const auto& [pond, command, result] : how.once.meals) {
    how.once.outgoing.push_back(outbox_.prepare(topic(pond, Channel::feed), encode(command), command.expires));
  }
  auto delivered = outbox_.settle();
  const bool owed = std::exchange(answer_owed_, false) || !how.once.meals.empty();
  const bool decided = owed || !effects_.alerts.empty() || !effects_.results.empty() || !delivered.empty();
  move_all(delivered, store_->changes().delivered);
  if (activity_.news || !effects_.states.empty()) pacer_.note_change(at.real);

  const auto paced = pacer_.deadline();
  if (!(paced && *paced <= at.real) && (!decided || (storage_problem_ && how.once.meals.empty()))) return;
  how.sync = owed || pacer_.wants_sync(at.real);
  if (!commit(how, at)) return;  // Alerts go out all the same; a meal is offered again.
  for (auto& message : how.once.outgoing) outbox_.add(std::move(message));
  for (const auto& meal : how.once.meals) farm().committed(meal, at.now);
}

Result<> Engine::commit(store::Store::Commit how, Moment at) {
  store_->set_clock(farm().recorded_time());
  how.checkpoint = how.checkpoint || activity_.news || how.once.pressing() || store_->needs_checkpoint(at.now.wall);
  if (how.checkpoint) {
    for (const auto& probe : farm().take_probe_changes()) store_->changes().remember(probe);
    store_->changes().notes[std::string(activity_note)] = activity_.json();
    activity_.news = false;
  }
  const auto acks = store_->commit(how, at.now);
  if (acks) {
    pacer_.committed(how.sync, at.real);
    storage_problem_.reset();
    for (const auto& ack : *acks) acks_.add(ack);
    if (how.sync && ports_.on_synced) ports_.on_synced(store_->ticket());
  } else {
    pacer_.failed(at.real);
    if (!store_->busy() || at.real - *pacer_.failing_since() > lock_patience) storage_problem_ = acks.error().message;
  }
  system_alerts().set("storage", Level::medium, storage_problem_, at.now);
  return acks.map([](const auto& /*acks*/) {});
}

void Engine::prune(Moment at) {
  prune_at_ = at.now.steady + prune_every;
  if (!commit({.checkpoint = true}, at)) return;
  const auto pruned = store_->prune(site_->config->storage, at.now).value_or(store::Pruned::nothing);
  using store::Pruned;
  if (pruned != Pruned::nothing && pruned != Pruned::no_room) prune_at_ = at.now.steady + 100ms;
  if (pruned == Pruned::samples_for_room || pruned == Pruned::no_room) short_of_room_at_ = at.now.steady;
  const bool short_of_room = short_of_room_at_ && at.now.steady - *short_of_room_at_ < 7 * 24h;
  system_alerts().set("size", Level::light, short_of_room ? std::optional<std::string>("") : std::nullopt, at.now);
}

void Engine::publish_all(Now now) {
  outbox_.send(ports_.publish, now.wall);
  const auto done = std::exchange(effects_, {});
  for (const auto& alert : done.alerts) {
    if (ports_.on_alert) ports_.on_alert(alert);
  }
  acks_.send(ports_.publish, site_->config->farm.id);
  for (auto& [to, receipt] : std::exchange(receipts_, {})) {
    ports_.publish({std::move(to), encode(with_storage_warning(std::move(receipt)))}, {});
  }
  for (const auto& state : done.states) {
    ports_.publish({topic(state.pond->id, Channel::state), encode(state.state), true}, {});
    if (ports_.on_state) ports_.on_state(state);
  }
}

std::string Engine::topic(std::string_view pond, Channel channel) const {
  return pond_topic(site_->config->farm.id, pond, channel);
}

}  // namespace pondwatch
