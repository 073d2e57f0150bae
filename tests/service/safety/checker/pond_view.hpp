#pragma once

#include <map>
#include <set>

#include "tests/service/safety/checker/sensor_view.hpp"
#include "tests/service/safety/checker/water_answer.hpp"

namespace safety {

// What the box has been told about one pond, and what follows from that by the rule. A plain value, so that a copy
// stands for a backup.
class PondView {
 public:
  struct Verdict {
    bool severe = false;       // By some sensor, now.
    bool fresh_alarm = false;  // A report of this step is severe, and no answer covers it.
    bool known = false;
    bool all_lie = false;
    bool answered = false;  // For the severe water or the blindness, whichever it is.
    bool briefly_blind = false;
  };

  explicit PondView(PondFacts facts) : facts_(std::move(facts)) {}

  void take(const Report& report, Moment now);
  void take(const Answer& answer, Moment now);
  void all_clear(const std::string& incident);
  // An empty `sensor` is every probe, and no `span` ends it.
  void maintain(const std::string& sensor, Span span, Moment now);
  void calibrate(const std::string& sensor, Correction correction) { corrections_[sensor] = correction; }
  void declare_stocked(Moment now);
  void declare_empty() { stocked_at_.reset(); }
  // Rounds are due by the box's clock, so nobody can say which is due for as long as that is or lately was wrong.
  void doubt_rounds(Moment now) { clock_wrong_at_ = now; }
  void doubt_maintenance();
  // Answers go by the box's clock, which a time server may set back a little.
  void prolong_answers(Span span);
  void note_start(Span time_lost);

  // Once a step. `time_of_day` is that of `now`.
  Verdict judge(Moment now, Span time_of_day, Span step);
  [[nodiscard]] bool declared_empty() const { return !stocked_at_; }
  [[nodiscard]] const PondFacts& facts() const { return facts_; }

 private:
  struct Maintenance {
    std::string sensor;
    Moment from;
    Moment until;
    bool leaves_blind = false;  // No other probe was watching, so whoever began it answered for the pond.
    bool in_doubt = false;      // The box's clock has been set since, which may have ended it.
  };
  struct BlindAnswer {
    std::string incident;
    Moment until;
    bool for_silence = false;  // Of the whole farm: it ends when this pond is heard again.
  };

  [[nodiscard]] const Maintenance* maintenance_at(const std::string& sensor, Moment time) const;
  [[nodiscard]] bool surely_in_maintenance(const std::string& sensor, Moment time) const;
  [[nodiscard]] Moment holds_until(const SensorView& sensor, Moment measured) const;
  [[nodiscard]] Moment round_after(Moment reading) const;
  [[nodiscard]] Moment true_round_after(Moment reading) const;
  [[nodiscard]] bool covered(const std::string& sensor, Moment now) const;
  [[nodiscard]] bool blindness_answered(Moment now) const;
  [[nodiscard]] Moment blindness_allowed_until() const;

  PondFacts facts_;
  std::optional<Moment> stocked_at_;
  std::map<std::string, SensorView> sensors_;
  std::map<std::string, Correction> corrections_;
  std::vector<Maintenance> maintenance_;
  std::vector<WaterAnswer> water_answers_;
  std::vector<BlindAnswer> blind_answers_;
  std::set<std::string> heard_;  // In this step. A batch or a backlog is judged by its newest reading.
  bool late_severe_entry_ = false;
  bool at_risk_ = false;  // When oxygen was last known.
  Moment midnight_{};
  Moment clock_wrong_at_ = -1000h;
};

}  // namespace safety
