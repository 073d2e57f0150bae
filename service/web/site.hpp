#pragma once

#include "proto/system/clock.hpp"
#include "service/farm/feeding/settings.hpp"
#include "service/web/backend.hpp"

namespace pondwatch::web {

// What the API answers from.
struct Site {
  const FarmSettings& farm;
  const FeedingSettings& feeding;
  Clock clock;
  Backend& backend;
};

}  // namespace pondwatch::web
