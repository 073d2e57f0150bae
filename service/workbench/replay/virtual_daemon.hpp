#pragma once

#include <iosfwd>
#include <memory>
#include <string>

#include "service/daemon/engine.hpp"
#include "service/workbench/replay/recorded_acks.hpp"

namespace pondwatch {

struct ReplaySetup {
  std::shared_ptr<const Config> config;
  Models models;
  std::vector<Condition> model_problems;  // What the daemon would say of models that do not load.
  bool pond_topics_only = false;          // Leaves out the siren, and what is announced on connecting.
};

// The daemon's engine on a virtual clock, with an empty database in memory. What it would publish or send to a contact
// is printed as a JSON line instead, and counts as delivered.
class VirtualDaemon {
 public:
  static Result<std::unique_ptr<VirtualDaemon>> start(const ReplaySetup& setup, Time time, std::ostream& out);

  // Does all that is due up to and including this time, which must not be before now().
  void run_until(Time time);
  void receive(std::string topic, std::string payload, bool retained = false);
  // As when the daemon is stopped: the last readings are confirmed.
  Result<> stop();

  [[nodiscard]] Time now() const { return now_; }

 private:
  VirtualDaemon(const ReplaySetup& setup, Time time, std::ostream& out)
      : config_(setup.config), pond_topics_only_(setup.pond_topics_only), out_(out), started_(time), now_(time) {}

  [[nodiscard]] LoopTime loop_time() const { return {{now_, now_ - started_}, now_ - started_}; }
  [[nodiscard]] Time deadline() const;
  void print(const MqttMessage& message);
  void print(const notify::Notification& notification);

  std::shared_ptr<const Config> config_;
  bool pond_topics_only_;
  std::ostream& out_;
  Time started_;
  Time now_;
  std::int64_t ticket_ = 0;
  bool warned_of_other_farm_ = false;
  RecordedAcks acks_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace pondwatch
