#pragma once

#include <optional>
#include <string_view>

#include "proto/types/alert.hpp"
#include "proto/types/logged.hpp"
#include "service/farm/records/history.hpp"

namespace pondwatch {

// The core's questions about a past that is too long to keep in memory. The answers cover all effects so far, committed
// or not. One that cannot be had is "nothing known", so that a failing disk stops no alarm.
class Archive {
 public:
  virtual ~Archive() = default;

  // Drops from the reading the quantities that are stored already.
  virtual Novelty screen_repeats(LoggedReading& logged, Now now) = 0;
  [[nodiscard]] virtual std::optional<StoredRecord> record(std::string_view pond, std::string_view id) const = 0;
  // From the crop that was the latest at that time on.
  [[nodiscard]] virtual StoredHistory history(std::string_view pond, Time since) const = 0;
  [[nodiscard]] virtual std::optional<Alert> incident(std::string_view id) const = 0;
};

}  // namespace pondwatch
