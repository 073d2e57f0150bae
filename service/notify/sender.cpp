#include "service/notify/sender.hpp"

#include <utility>

#include "proto/system/log.hpp"
#include "service/notify/requests.hpp"

namespace pondwatch::notify {

void Sender::send(Notification notification, const FarmSettings& farm, Time now) {
  auto request = make_request(notification.contact, notification.batch, farm, now);
  if (!request) return conclude(std::move(notification), fail(request.error()));
  under_way_.push_back({std::move(notification), std::make_unique<HttpCall>(std::move(*request), wake_)});
}

void Sender::send_heartbeat(const WebAddress& address) {
  if (!heartbeat_) heartbeat_.emplace(HttpRequest{"GET", address});
}

std::vector<Sender::Outcome> Sender::take_outcomes() {
  check_heartbeat();
  std::erase_if(under_way_, [&](const Request& request) {
    const auto result = request.call->outcome();
    if (result) conclude(request.notification, *result);
    return result.has_value();
  });
  return std::exchange(outcomes_, {});
}

void Sender::conclude(Notification notification, Result<> result) {
  const auto& [contact, batch] = notification;
  auto& logged_error = logged_errors_[contact.name];
  if (result) {
    log::info("Notified {} of {} alert(s){}", contact.name, batch.notices.size(), batch.late ? ", late" : "");
    logged_error.clear();
  } else if (result.error().message != logged_error) {
    logged_error = result.error().message;
    log::warning("Cannot notify {}: {}. Still trying.", contact.name, logged_error);
  }
  outcomes_.push_back({std::move(notification), std::move(result)});
}

void Sender::check_heartbeat() {
  const auto result = heartbeat_ ? heartbeat_->outcome() : std::nullopt;
  if (!result) return;
  const auto error = *result ? "" : result->error().message;
  if (!error.empty() && error != heartbeat_error_) log::warning("Cannot send the heartbeat: {}", error);
  heartbeat_error_ = error;
  heartbeat_.reset();
}

}  // namespace pondwatch::notify
