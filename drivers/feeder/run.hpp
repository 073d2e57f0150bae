#pragma once

#include <atomic>
#include <functional>

#include "drivers/feeder/settings.hpp"
#include "proto/mqtt/settings.hpp"
#include "proto/system/clock.hpp"

namespace pondwatch {

// The feeder controller, with its id logs in the farm's data_dir. Returns once `stop` is set and every motor has been
// told to stop. `on_subscribed` is called, from another thread, whenever it can hear commands.
// A meal timed before a pond's log was first made is refused, so start it before the first meal.
Result<> run_feeder(const FarmSettings& farm, const MqttSettings& mqtt, const FeederSettings& settings,
                    const Clock& clock, const std::atomic<bool>& stop, const std::function<void()>& on_subscribed = {});

}  // namespace pondwatch
