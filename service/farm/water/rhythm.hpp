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
  [[nodiscard]] Millis gap() const { return gaps_.count() >= 2 ? gaps_.value() : 0ms; }
  // Two and a half gaps, for a value that came this late.
  [[nodiscard]] Millis holds_for(Millis lateness) const;
  // About every minute, or more often.
  [[nodiscard]] bool quick() const { return gap() > 0ms && gap() <= 80s; }
  // All that is known of a new probe fits one that reports only now and then.
  [[nodiscard]] bool may_be_slow() const { return gap() == 0ms && !came_again_soon_; }

 private:
  class Median {
   public:
    static constexpr std::size_t size = 11;

    void add(Millis gap);
    [[nodiscard]] Millis value() const { return median_seconds_ * 1s; }
    [[nodiscard]] int count() const { return count_; }

   private:
    std::array<std::uint16_t, size> seconds_{};  // Newest first.
    std::uint16_t median_seconds_ = 0;
    std::uint8_t count_ = 0;
  };

  Median gaps_;
  Median waits_;  // The same, without what is added for lateness.
  bool came_again_soon_ = false;
  std::optional<Millis> reported_at_;
};

}  // namespace pondwatch
