#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "proto/mqtt/outbox.hpp"
#include "proto/settings/farm.hpp"
#include "service/notify/settings.hpp"

// The retained messages that the daemon keeps on the broker.
namespace pondwatch::notify {

// For the siren topic, and the relay if there is one. It sounds while `ponds` is not empty.
std::vector<MqttMessage> siren_messages(const NotifySettings& settings, std::string_view farm,
                                        const std::vector<std::string>& ponds);

// Keeps the siren and Home Assistant's discovery on the broker. What the broker does not take waits for the next
// send().
class Announcer {
 public:
  // What the new config no longer has is withdrawn.
  void configure(const NotifySettings& settings, const FarmSettings& farm);
  void set_siren(std::vector<std::string> ponds);
  // In case something else has switched its relay.
  void restate_siren() { siren_sent_ = false; }
  // After each connection to the broker, which may have lost everything. The farm is the one last configured.
  void announce_again(const FarmSettings& farm);

  void send(const Publish& publish);

 private:
  NotifySettings settings_;
  std::string farm_id_;
  std::optional<std::vector<std::string>> siren_ponds_;  // Unknown at first, and then the siren is left as it is.
  bool siren_sent_ = false;
  std::vector<std::string> discovery_topics_;
  std::deque<MqttMessage> waiting_;
};

}  // namespace pondwatch::notify
