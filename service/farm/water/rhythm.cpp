#include "service/farm/water/rhythm.hpp"

#include <algorithm>

namespace pondwatch {
namespace {

constexpr Millis one_report = 40s;  // A device that wakes, sends a few readings and sleeps has reported once.
constexpr Millis slowest_rhythm = 70min;

}  // namespace

Rhythm::Rhythm(Millis known) {
  if (known <= 0ms) return;
  for (std::size_t i = 0; i < seconds_.size() / 2; ++i) add(std::min(known, slowest_rhythm));
}

void Rhythm::note_report(Millis steady, Millis replaced_age) {
  if (reported_at_ && steady - *reported_at_ >= 5s && steady - *reported_at_ <= 4min) came_again_soon_ = true;
  if (reported_at_ && steady - *reported_at_ < one_report) return;
  if (reported_at_ && steady - *reported_at_ <= slowest_rhythm) {
    const auto waited = steady - *reported_at_;
    const auto lateness = replaced_age - waited;
    // A value holds for two and a half gaps, which is to come to that many waits and the lateness just once.
    const bool late = lateness > late_after && lateness <= news_limit;
    add(late ? std::min(waited + lateness * 2 / 5, slowest_rhythm) : waited);
    last_wait_ = waited;
    late_gap_stays_ = static_cast<std::uint8_t>(late ? seconds_.size() : std::max<std::size_t>(late_gap_stays_, 1) - 1);
  }
  reported_at_ = steady;
}

// A logger that has stopped being late gets no more time for that.
Millis Rhythm::holds_for(Millis lateness) const {
  return late_gap_stays_ > 0 ? std::min(gap_ * 5 / 2, last_wait_ * 5 / 2 + lateness) : gap_ * 5 / 2;
}

void Rhythm::add(Millis gap) {
  std::shift_right(seconds_.begin(), seconds_.end(), 1);
  seconds_.front() = static_cast<std::uint16_t>(gap / 1s);
  if (count_ < seconds_.size()) ++count_;
  if (count_ < 2) return;
  auto sorted = seconds_;
  std::sort(sorted.begin(), sorted.begin() + count_);
  gap_ = sorted.at((count_ - 1U) / 2) * 1s;
}

}  // namespace pondwatch
