#pragma once

#include <map>

#include "tests/service/safety/checker/observations.hpp"

namespace safety {

// A person's answer to severe water, which covers what they saw and nothing worse.
class WaterAnswer {
 public:
  // `seen` has each sensor that was severe.
  WaterAnswer(const Answer& answer, const std::map<std::string, double>& seen, Moment now);

  void note(const std::string& sensor, double value, const PondFacts& pond);
  // For each step in which some sensor says severe.
  void note_severe(Span step) { severe_for_ += step; }
  void prolong(Span span);

  [[nodiscard]] bool covers(const std::string& sensor, Moment now) const;
  [[nodiscard]] const std::string& incident() const { return incident_; }

 private:
  struct Seen {
    double value = 0;
    double best_since = 0;
  };

  std::string incident_;
  std::optional<Moment> shelved_until_;
  std::map<std::string, Seen> seen_;
  Span severe_for_{};
};

}  // namespace safety
