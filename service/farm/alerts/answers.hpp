#pragma once

#include <optional>
#include <string>

#include "proto/types/alert.hpp"

// What an acknowledgement or a shelving covers: the water that the person saw, and for how long.
namespace pondwatch {

inline constexpr Millis severe_water_answer_lasts = 60min;
// A shift: whoever answered for a pond that cannot be seen may have gone home by then.
inline constexpr Millis blindness_answer_lasts = 8h;

// Why an answer has ended.
struct Lapse {
  enum class Cause : std::uint8_t { fallen, another_sensor, no_better };
  Cause cause = Cause::no_better;
  std::string sensor;
  double value = 0;
  double answered_value = 0;
};

// By a third, and by 0.3 mg/L at least.
bool oxygen_has_fallen(double seen, double now);

// Whether a value that has just come is worse than what the alert was answered for. Ends shelving too.
std::optional<Lapse> lapse_for_value(const Alert& alert, const Band& band, std::string_view sensor, double value);

// Whether an acknowledged alert is old enough to be asked about again. Shelving has its own end.
bool acknowledged_for(const Alert& alert, Millis span, Time now);

enum class SinceAnswer : std::uint8_t { not_severe, better, no_better };
// Of the sensors that are severe now, against what was answered for. Without any value, nothing is better.
SinceAnswer progress_since_answer(const Alert& alert, const Band& band, const ValuesBySensor& values);

}  // namespace pondwatch
