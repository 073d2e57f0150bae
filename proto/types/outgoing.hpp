#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "proto/base/time.hpp"

namespace pondwatch {

// A decided message that the broker has yet to confirm.
struct Outgoing {
  std::int64_t id = 0;
  std::string topic;
  std::string payload;
  std::optional<Time> expires;
};

}  // namespace pondwatch
