#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "proto/mqtt/client.hpp"
#include "proto/settings/farm.hpp"
#include "proto/system/clock.hpp"
#include "service/notify/settings.hpp"

namespace pondwatch {

// Tells people about alerts, and drives the siren. The disk and the network are left to its own threads, so no
// method waits for either. Safe from any thread.
class Notifier {
 public:
  // Called from the notifier's thread until it is destroyed. Must not wait; false means "try again later".
  using Publish = std::function<bool(MqttMessage)>;

  // `open` is every open alert. What was already said about them is remembered in the farm's data_dir.
  Notifier(const NotifySettings& settings, const FarmSettings& farm, Clock clock, Publish publish,
           std::vector<Alert> open);
  // Saves what is unsent, and breaks off requests under way.
  ~Notifier();

  // Each change of an alert, in order.
  void update(const Alert& alert);
  // After the config has changed.
  void reload(const NotifySettings& settings, const FarmSettings& farm, std::vector<Alert> open);
  // After each connection to the broker, which may have lost the retained messages.
  void broker_connected();
  // Call at least once a minute while alarms work. The heartbeat stops when the calls do.
  void report_healthy();

  // The farm-wide system alert about contacts who cannot be reached; its level is `none` while all is well.
  [[nodiscard]] Condition condition() const;

 private:
  class Worker;
  std::unique_ptr<Worker> worker_;
};

}  // namespace pondwatch
