#pragma once

#include <map>
#include <string>

#include "proto/devices/decoder.hpp"
#include "proto/types/logged.hpp"

namespace pondwatch {

// What the daemon has been sent since it started, for `status` and /metrics.
struct Activity {
  struct Refusals {
    std::int64_t count = 0;
    std::string example;
    std::optional<Millis> logged_at;
  };

  void count(const LoggedReading& stored);
  // `reason` is one of a few fixed phrases. Each is logged at most once a minute.
  void refuse(std::string_view reason, std::string_view topic, std::string_view detail, Millis steady);
  [[nodiscard]] std::int64_t refused() const;
  [[nodiscard]] std::string json() const;

  std::int64_t messages = 0;
  std::int64_t readings = 0;
  std::int64_t duplicates = 0;
  std::int64_t late = 0;
  std::map<std::string, Refusals, std::less<>> refusals;
  HeardDevices unassigned;
  bool news = false;  // Something here should reach `status` soon.
};

inline constexpr std::string_view activity_note = "activity";

}  // namespace pondwatch
