#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "proto/base/time.hpp"

namespace pondwatch {

// Older than this on arrival, a reading is part of a backlog.
inline constexpr Millis late_after = 2min;
// Older than this on arrival, it says nothing about the water now.
inline constexpr Millis news_limit = 35min;

// How often a probe reports: the median of its last gaps, so that outages teach it nothing.
class Rhythm {
 public:
  // `known` is the gap from before a restart.
  explicit Rhythm(Millis known = {});

  // `replaced_age` is how old the value before had become, which for a logger that uploads late is more than the gap.
  void note_report(Millis steady, Millis replaced_age);

  // Zero until two gaps have been seen.
  [[nodiscard]] Millis gap() const { return gap_; }
  // Two and a half gaps, for a value that came this late.
  [[nodiscard]] Millis holds_for(Millis lateness) const;
  // About every minute, or more often.
  [[nodiscard]] bool quick() const { return gap_ > 0ms && gap_ <= 80s; }
  // All that is known of a new probe fits one that reports only now and then.
  [[nodiscard]] bool may_be_slow() const { return gap_ == 0ms && !came_again_soon_; }

 private:
  void add(Millis gap);

  std::array<std::uint16_t, 11> seconds_{};  // Newest first.
  std::uint8_t count_ = 0;
  bool came_again_soon_ = false;
  std::optional<Millis> reported_at_;
  Millis gap_{};
  Millis last_wait_{};
  std::uint8_t late_gap_stays_ = 0;  // For how many more reports one of the gaps includes lateness.
};

}  // namespace pondwatch
