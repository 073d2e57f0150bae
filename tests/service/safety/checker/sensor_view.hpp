#pragma once

#include <deque>
#include <utility>

#include "tests/service/safety/checker/limits.hpp"
#include "tests/service/safety/checker/observations.hpp"

namespace safety {

// What one probe or the hand meter has said, and how far a careful person could believe it.
class SensorView {
 public:
  // `value` is the report's number after calibration. One from a probe that may be `lifted` out of the water calls for
  // no alarm. Returns whether it is the sensor's newest word in mg/L.
  bool take(const Report& report, double value, Moment measured, bool lifted, const PondFacts& pond);
  // A value from the air counts for nothing, but it is the percentage that the next one drops from.
  void note_lifted(const Report& report) {
    if (plain_percentages_ > 0) is_plainly_percent(report, true);
    if (report.percent) last_percentage_ = report;
  }
  // Of the daemon. `time_lost` is how long a box without a clock battery was off.
  void note_start(Span time_lost);

  [[nodiscard]] bool by_hand() const { return gap_ == 0s; }
  [[nodiscard]] double value() const { return value_; }
  // The last from before it may have been lifted out.
  [[nodiscard]] double value_in_water() const { return value_in_water_; }
  [[nodiscard]] Moment measured() const { return measured_; }
  // Of its last value that could be believed.
  [[nodiscard]] Moment believed() const { return believed_; }
  // A probe whose last value had a wrong time, or is from before time was lost, may not have been believed.
  [[nodiscard]] bool surely_heard() const { return !by_hand() && clock_error_ == 0s && !before_lost_time_; }
  [[nodiscard]] Span holds_for() const;
  [[nodiscard]] bool says_severe() const { return severe_; }
  [[nodiscard]] bool misdated() const { return clock_error_ < -limits::clocks_agree; }
  [[nodiscard]] bool lifted() const { return lifted_; }
  [[nodiscard]] bool lies() const { return lies_; }
  // By 1 mg/L or more in the last half hour to an hour, at a rate that reaches `limit` in two hours.
  [[nodiscard]] bool falling_to(double limit) const;

 private:
  struct Spell {
    double low = 0;
    double high = 0;
    Span length{};

    void extend(double value, Span gap, double widest);
  };

  bool is_plainly_percent(const Report& report, bool lifted);

  Span gap_{};
  double value_ = 0;
  double value_in_water_ = limits::most_mg_l;
  Moment taken_ = -1000h;
  Moment measured_ = -1000h;
  Moment arrived_ = -1000h;
  Moment believed_ = -1000h;
  bool severe_ = false;
  bool lies_ = false;
  bool lifted_ = false;
  bool before_lost_time_ = false;
  int plain_percentages_ = 0;  // Since one was too high for mg/L.
  Report last_percentage_;
  Span clock_error_{};
  std::optional<Moment> same_clock_since_;  // By arrival, and in this run of the daemon.
  Spell unchanged_;
  Spell nearly_unchanged_;
  std::deque<std::pair<Moment, double>> last_hour_;
};

}  // namespace safety
