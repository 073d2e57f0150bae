#include "service/reports/figures.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace pondwatch {

std::string figure_cell(std::optional<double> value, int decimals) {
  return value && !std::isnan(*value) ? fmt::format("{:.{}f}", *value, decimals) : "-";
}

std::string percent_cell(std::optional<double> share, int decimals) {
  return share && !std::isnan(*share) ? fmt::format("{:.{}f}%", 100 * *share, decimals) : "-";
}

nlohmann::json figure_json(std::optional<double> value) {
  return value ? nlohmann::json(std::round(*value * 1e4) / 1e4) : nlohmann::json();
}

nlohmann::json as_json(const alert::LevelScore& score) {
  return {{"forecasts", std::llround(score.total())},
          {"f1", figure_json(score.f1())},
          {"precision", figure_json(score.precision())},
          {"recall", figure_json(score.recall())},
          {"accuracy", figure_json(score.accuracy())}};
}

nlohmann::json as_json(const alert::WarningScore& score) {
  return {{"episodes", std::llround(score.episodes)},
          {"warned", figure_json(score.warned_share())},
          {"warnings", std::llround(score.warnings)},
          {"false_per_pond_week", figure_json(score.false_per_week())}};
}

nlohmann::json as_json(const alert::NightScore& score) {
  return {{"nights", std::llround(score.error.count)},
          {"error_mg_l", figure_json(score.error.mean())},
          {"last_night_error_mg_l", figure_json(score.last_night_error.mean())},
          {"in_range", figure_json(score.in_range.mean())}};
}

}  // namespace pondwatch
