#include "models/alert/scores.hpp"

#include <cmath>

namespace pondwatch::alert {
namespace {
std::optional<double> share_of(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

std::optional<double> mean_over_levels(const Confusion& confusion, Confusion::ClassFigure figure) {
  if (confusion.total() == 0) return std::nullopt;
  return confusion.macro_mean(figure, static_cast<std::size_t>(Level::none));
}
}  // namespace

void LevelScore::add(Level truth, Level forecast) {
  confusion.add(static_cast<std::size_t>(truth), static_cast<std::size_t>(forecast));
}

std::optional<double> LevelScore::f1() const { return mean_over_levels(confusion, &Confusion::f1); }
std::optional<double> LevelScore::precision() const { return mean_over_levels(confusion, &Confusion::precision); }
std::optional<double> LevelScore::recall() const { return mean_over_levels(confusion, &Confusion::recall); }

std::optional<double> LevelScore::accuracy() const {
  return total() > 0 ? std::optional(confusion.accuracy()) : std::nullopt;
}

LevelScore& LevelScore::operator+=(const LevelScore& other) {
  confusion += other.confusion;
  return *this;
}

std::optional<double> WarningScore::warned_share() const { return share_of(warned, episodes); }
std::optional<double> WarningScore::forewarned_share() const { return share_of(forewarned, episodes); }
std::optional<double> WarningScore::mean_lead_min() const { return share_of(lead_min, forewarned); }
std::optional<double> WarningScore::false_per_week() const { return share_of(false_warnings, weeks); }

WarningScore& WarningScore::operator+=(const WarningScore& other) {
  episodes += other.episodes;
  warned += other.warned;
  forewarned += other.forewarned;
  lead_min += other.lead_min;
  warnings += other.warnings;
  false_warnings += other.false_warnings;
  weeks += other.weeks;
  return *this;
}

void MeanOf::add(double value) { *this += {value, 1}; }

std::optional<double> MeanOf::mean() const { return share_of(sum, count); }

MeanOf& MeanOf::operator+=(const MeanOf& other) {
  sum += other.sum;
  count += other.count;
  return *this;
}

void NightScore::add(const Outlook& outlook, double lowest, double last_nights_lowest) {
  error.add(std::abs(outlook.min_do_mg_l - lowest));
  last_night_error.add(std::abs(last_nights_lowest - lowest));
  in_range.add(outlook.low <= lowest && lowest <= outlook.high ? 1 : 0);
}

NightScore& NightScore::operator+=(const NightScore& other) {
  error += other.error;
  last_night_error += other.last_night_error;
  in_range += other.in_range;
  time_error_min += other.time_error_min;
  crossing_right += other.crossing_right;
  crossing_error_min += other.crossing_error_min;
  return *this;
}

}  // namespace pondwatch::alert
