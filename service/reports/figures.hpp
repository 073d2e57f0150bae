#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "models/alert/scores.hpp"

// Scores as table cells and as JSON. What could not be measured, nullopt or NaN, is "-" or null.
namespace pondwatch {

std::string figure_cell(std::optional<double> value, int decimals = 3);
std::string percent_cell(std::optional<double> share, int decimals = 0);

nlohmann::json figure_json(std::optional<double> value);
nlohmann::json as_json(const alert::LevelScore& score);
nlohmann::json as_json(const alert::WarningScore& score);
nlohmann::json as_json(const alert::NightScore& score);

}  // namespace pondwatch
