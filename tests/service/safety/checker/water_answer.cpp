#include "tests/service/safety/checker/water_answer.hpp"

#include <algorithm>

#include "tests/service/safety/checker/limits.hpp"

namespace safety {

WaterAnswer::WaterAnswer(const Answer& answer, const std::map<std::string, double>& seen, Moment now)
    : incident_(answer.incident) {
  if (answer.shelved_for) shelved_until_ = now + *answer.shelved_for;
  for (const auto& [sensor, value] : seen) seen_[sensor] = {value, value};
}

void WaterAnswer::note(const std::string& sensor, double value, const PondFacts& pond) {
  const auto found = seen_.find(sensor);
  if (found == seen_.end()) return;
  auto& seen = found->second;
  seen.best_since = std::max(seen.best_since, value);
  const bool fallen = seen.value - value > std::max(seen.value / 3, limits::least_change) + 1e-6;
  // If a sensor that has recovered turns severe again, that is a level that rises.
  if (fallen || value >= pond.medium) seen_.erase(found);
}

void WaterAnswer::prolong(Span span) {
  severe_for_ -= span;
  if (shelved_until_) *shelved_until_ += span;
}

bool WaterAnswer::covers(const std::string& sensor, Moment now) const {
  const auto found = seen_.find(sensor);
  if (found == seen_.end()) return false;
  if (shelved_until_) return now < *shelved_until_;
  // Each improvement earns another hour, and each hour's end may be noticed a little late.
  const auto& [value, best_since] = found->second;
  const int improvements = static_cast<int>((best_since - value + 1e-6) / limits::least_change);
  return severe_for_ < limits::water_answer_lasts + improvements * (limits::water_answer_lasts + limits::to_react);
}

}  // namespace safety
