#pragma once

#include <mutex>
#include <vector>

#include "proto/codec/topics.hpp"
#include "service/workbench/demo/log_publisher.hpp"
#include "service/workbench/demo/narrator.hpp"
#include "service/workbench/demo/scenario.hpp"

namespace pondwatch::demo {

// What lies outside pondwatch: the ponds, their probes and the staff. It meets the daemon only through the broker.
class DemoActors {
 public:
  DemoActors(Scenario& scenario, const MqttSettings& mqtt, Narrator& narrator);

  [[nodiscard]] bool connected() const { return client_.ready(); }
  void stock_ponds();
  // Acts on what has been heard, then publishes the readings that are due.
  void step(Time now);
  [[nodiscard]] bool out_of_readings() const;
  [[nodiscard]] std::size_t readings_sent() const { return probes_.published(); }

 private:
  [[nodiscard]] MqttOptions listening();
  void hear(const MqttMessage& message, Time now);
  void attend(ScenarioPond& pond, const Alert& alert, Time now);
  void run_water(ScenarioPond& pond, Time now);

  Scenario& scenario_;
  Narrator& narrator_;
  LogPublisher probes_;
  std::map<std::string, Time> spare_aerators_from_;
  std::mutex mutex_;
  std::vector<MqttMessage> heard_;  // Guarded by `mutex_`.
  MqttClient client_;               // Last, as its callback uses the rest.
};

}  // namespace pondwatch::demo
