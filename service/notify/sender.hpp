#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "proto/http/client.hpp"
#include "proto/settings/farm.hpp"
#include "service/farm/notices/pager.hpp"

namespace pondwatch::notify {

// Carries notifications and heartbeats over the network, without ever waiting for it. For one thread.
class Sender {
 public:
  struct Outcome {
    Notification sent;
    Result<> result;
  };

  // `wake` is called from another thread when an outcome is ready. Requests under way are broken off at the end.
  explicit Sender(std::function<void()> wake) : wake_(std::move(wake)) {}

  // One at a time for each contact.
  void send(Notification notification, const FarmSettings& farm, Time now);
  void send_heartbeat(const WebAddress& address);
  // Those that have ended since the last call. Call it often: asking is also what enforces the time limit.
  std::vector<Outcome> take_outcomes();

 private:
  struct Request {
    Notification notification;
    std::unique_ptr<HttpCall> call;
  };

  void conclude(Notification notification, Result<> result);
  void check_heartbeat();

  std::function<void()> wake_;
  std::vector<Request> under_way_;
  std::vector<Outcome> outcomes_;
  std::map<std::string, std::string> logged_errors_;  // By contact.
  std::optional<HttpCall> heartbeat_;
  std::string heartbeat_error_;
};

}  // namespace pondwatch::notify
