#include "service/farm/water/rhythm.hpp"

#include <algorithm>

namespace pondwatch {
namespace {

constexpr Millis one_report = 40s;  // A device that wakes, sends a few readings and sleeps has reported once.
constexpr Millis slowest_rhythm = 70min;

}  // namespace

Rhythm::Rhythm(Millis known) {
  if (known <= 0ms) return;
  for (std::size_t i = 0; i < Median::size / 2; ++i) gaps_.add(std::min(known, slowest_rhythm));
  waits_.add(std::min(known, slowest_rhythm));  // It may include lateness, so the first wait that is seen corrects it.
}

void Rhythm::note_report(Millis steady, Millis replaced_age) {
  if (reported_at_ && steady - *reported_at_ >= 5s && steady - *reported_at_ <= 4min) came_again_soon_ = true;
  if (reported_at_ && steady - *reported_at_ < one_report) return;
  if (reported_at_ && steady - *reported_at_ <= slowest_rhythm) {
    const auto waited = steady - *reported_at_;
    const auto lateness = replaced_age - waited;
    // A value holds for two and a half gaps, which is to come to that many waits and the lateness just once.
    const bool late = lateness > late_after && lateness <= news_limit;
    gaps_.add(late ? std::min(waited + lateness * 2 / 5, slowest_rhythm) : waited);
    waits_.add(waited);
  }
  reported_at_ = steady;
}

// A logger that has stopped being late gets no more time for that.
Millis Rhythm::holds_for(Millis lateness) const { return std::min(gap() * 5 / 2, waits_.value() * 5 / 2 + lateness); }

void Rhythm::Median::add(Millis gap) {
  std::shift_right(seconds_.begin(), seconds_.end(), 1);
  seconds_.front() = static_cast<std::uint16_t>(gap / 1s);
  if (count_ < seconds_.size()) ++count_;
  auto sorted = seconds_;
  std::sort(sorted.begin(), sorted.begin() + count_);
  median_seconds_ = sorted.at((count_ - 1U) / 2);
}

}  // namespace pondwatch
