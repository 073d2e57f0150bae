#pragma once

#include <functional>
#include <memory>

#include "service/daemon/ack_queue.hpp"
#include "service/daemon/commit_pacer.hpp"
#include "service/daemon/dispatcher.hpp"
#include "service/daemon/outbox.hpp"
#include "service/daemon/system_alerts.hpp"

namespace pondwatch {

// The daemon without threads, broker or clock: it runs the farm's logic on messages, stores what follows and then
// publishes it. A simulation can drive it on virtual time.
class Engine {
 public:
  struct Ports {
    Publish publish;
    std::function<void(const Alert&)> on_alert;  // After it has been stored, or that has failed.
    std::function<void(const PondState&)> on_state;
    std::function<void(std::int64_t)> on_synced;  // Messages up to this ticket would survive a power cut.
  };
  struct Start {
    Time built;
    Time booted;  // When the machine started, by the wall clock. Older readings are of unknown age.
    std::string run_mark;
  };
  // The farm's time, and real steady time for pacing the disk. They differ only on a fast clock.
  struct Moment {
    Now now;
    Millis real{};
  };

  // Fails only if the database is another version's.
  static Result<std::unique_ptr<Engine>> start(const std::shared_ptr<const Config>& config, Models models, Ports ports,
                                               Start start, Now now);
  ~Engine();

  // The receipt holds once the next step() has returned.
  std::optional<Receipt> handle(const store::Arrival& arrival, Moment at);
  // After that step: what could not be saved counts, but would not survive a restart, and its sender should know.
  [[nodiscard]] Receipt with_storage_warning(Receipt receipt) const;
  // Does what is due, saves it, and publishes. Call it after each batch of messages, and at the deadlines.
  // `feeding_waits` is a reason from outside to order no meal now.
  void step(Moment at, std::optional<std::string_view> feeding_waits = std::nullopt);
  [[nodiscard]] Time farm_deadline() const { return site_->farm.deadline(); }
  [[nodiscard]] std::optional<Millis> real_deadline(Millis real) const;

  // Saves and syncs everything now.
  Result<> flush(Moment at);
  // Carries on from the database under a new config. On failure the old one stays.
  Result<> reconfigure(const std::shared_ptr<const Config>& config, Moment at);
  void set_models(Models models);

  Farm& farm() { return site_->farm; }
  SystemAlerts& system_alerts() { return site_->system_alerts; }
  store::Store& store() { return *store_; }
  [[nodiscard]] const Activity& activity() const { return activity_; }
  [[nodiscard]] const std::optional<Error>& bloom_problem() const { return site_->dispatcher->bloom_problem(); }
  [[nodiscard]] bool storage_well() const { return !storage_problem_; }
  [[nodiscard]] std::size_t unpublished() const { return outbox_.size(); }

 private:
  // Everything that depends on the config.
  struct Site {
    Site(std::shared_ptr<const Config> settings, const Models& models, const Farm::Start& start);

    std::shared_ptr<const Config> config;
    Farm farm;
    SystemAlerts system_alerts;
    std::optional<Dispatcher> dispatcher;
  };

  Engine(std::unique_ptr<store::Store> store, Models models, Ports ports, Start start);
  Result<> open_site(const std::shared_ptr<const Config>& config, Now now);

  void collect_effects();
  void save_decisions(Moment at);
  Result<> commit(store::Store::Commit how, Moment at);
  void prune(Moment at);
  void publish_all(Now now);
  [[nodiscard]] std::string topic(std::string_view pond, Channel channel) const;

  std::unique_ptr<store::Store> store_;
  Models models_;
  Ports ports_;
  Start start_;
  int sites_opened_ = 0;
  std::unique_ptr<Site> site_;
  Activity activity_;
  Outbox outbox_{{}};
  AckQueue acks_;
  CommitPacer pacer_;
  std::optional<std::string> storage_problem_;

  // Collected, and waiting for the end of the step.
  Effects effects_;
  std::vector<std::pair<std::string, Receipt>> receipts_;  // Each with its topic.
  bool answer_owed_ = false;  // Someone is waiting to hear that a record or acknowledgement is safe.

  Millis prune_at_{};
  std::optional<Millis> short_of_room_at_;
};

}  // namespace pondwatch
