#pragma once

#include <functional>
#include <string>
#include <vector>

#include "proto/mqtt/client.hpp"

namespace pondwatch {

// Passes what the broker has queued under `options.client_id` to `options.on_message`, and ends that session, which
// would otherwise go on queueing for a month. `filters` are what it may be subscribed to.
void end_former_session(const MqttSettings& settings, const MqttOptions& options,
                        const std::vector<std::string>& filters, const std::function<bool()>& give_up);

}  // namespace pondwatch
