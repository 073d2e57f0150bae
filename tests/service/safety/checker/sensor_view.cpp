#include "tests/service/safety/checker/sensor_view.hpp"

#include <algorithm>
#include <cmath>

#include "tests/service/safety/checker/limits.hpp"

namespace safety {

void SensorView::Spell::extend(double value, Span gap, double widest) {
  *this = {std::min(low, value), std::max(high, value), length + gap};
  if (high - low > widest + 1e-6) *this = {value, value};
}

// One that is too high for mg/L gives the rest away. But if they drop in one step to what the pond last had in mg/L,
// or after what might be a glitch, that is just how a probe looks that has been put right.
bool SensorView::is_plainly_percent(const Report& report, bool lifted) {
  const auto& last = last_percentage_;
  const double last_mg_l = last.number / 100 * limits::saturated_mg_l;
  const bool looks_put_right = report.number < last.number / 4 &&
                               (plain_percentages_ <= 2 || std::abs(report.number - last_mg_l) < last_mg_l / 3);
  const bool soon_as_before =
      report.number < last.number / 3 && report.taken - taken_ <= 30min && std::abs(report.number - value_) <= 1.5;
  const bool plain =
      report.number > limits::most_mg_l || (plain_percentages_ > 0 && !looks_put_right && !soon_as_before);
  const int longer =
      lifted ? std::max(plain_percentages_, 1) : plain_percentages_ + 1;  // A check in air is one glitch.
  plain_percentages_ = report.percent && plain ? longer : 0;
  if (report.percent) last_percentage_ = report;
  return plain_percentages_ > 0;
}

bool SensorView::take(const Report& report, double value, Moment measured, bool lifted, const PondFacts& pond) {
  if (report.taken < taken_ || (report.taken == taken_ && !report.by_hand())) return false;
  // A number that is low as mg/L is bad news in either unit.
  if (is_plainly_percent(report, lifted) && report.number >= pond.medium) return false;

  taken_ = report.taken;
  gap_ = report.gap;
  before_lost_time_ = false;
  // Nobody can know better than its arrival when a reading with a wrong time was taken.
  const auto arrived = measured + report.age;
  const auto seeming_gap = report.clock_error == 0s ? measured - measured_ : arrived - arrived_;
  const auto since_last = lifted ? 0s : std::clamp(seeming_gap, 0s, gap_);
  arrived_ = arrived;
  unchanged_.extend(report.number, since_last, 0);
  nearly_unchanged_.extend(report.number, since_last, limits::nearly_unchanged);
  const bool stuck = report.stuck && (unchanged_.length > limits::longest_unchanged ||
                                      nearly_unchanged_.length > limits::longest_nearly_unchanged);
  if (!stuck) believed_ = report.clock_error == 0s ? measured : arrived;
  const bool stopped = measured + report.clock_error == measured_ + clock_error_;
  const bool same_clock = stopped || report.clock_error == clock_error_;
  clock_error_ = report.clock_error;
  measured_ = measured;
  const bool still_severe = severe_ && value >= value_ - limits::nearly_unchanged;
  value_ = value;
  if (!lifted) value_in_water_ = value;
  lifted_ = lifted;
  lies_ = std::abs(value - report.truth) > limits::least_change;

  // One message with an old time cannot be told from a backlog. A second, a minute or more later, can.
  same_clock_since_ = same_clock ? same_clock_since_.value_or(arrived) : arrived;
  severe_ = !lifted && value < pond.severe &&
            (still_severe || clock_error_ >= -limits::clocks_agree || arrived - *same_clock_since_ >= 1min);

  const bool shows_trend = clock_error_ == 0s && !lifted && !report.stuck;
  if (!shows_trend || report.by_hand()) last_hour_.clear();
  while (!last_hour_.empty() && measured - last_hour_.front().first > 1h) last_hour_.pop_front();
  if (shows_trend && (last_hour_.empty() || measured - last_hour_.back().first >= 5min)) {
    last_hour_.emplace_back(measured, value);
  }
  return true;
}

// A severe value from before the box was off is blindness at high risk, whatever its clock makes of the age.
void SensorView::note_start(Span time_lost) {
  same_clock_since_.reset();
  before_lost_time_ = before_lost_time_ || time_lost > 0s;
  if (!severe_ || by_hand()) return;
  measured_ -= time_lost;
  believed_ -= time_lost;
}

Span SensorView::holds_for() const {
  return by_hand() ? limits::hand_reading_holds : std::max(limits::probe_holds, gap_ * 5 / 2);
}

bool SensorView::falling_to(double limit) const {
  return std::ranges::any_of(last_hour_, [&](const auto& earlier) {
    const auto span = measured_ - earlier.first;
    const double fall = earlier.second - value_;
    return span >= 30min && fall >= 1 && value_ - fall * (2.0h / span) < limit;
  });
}

}  // namespace safety
