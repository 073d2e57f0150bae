#pragma once

#include <map>
#include <memory>
#include <string>

#include "models/alert/level_model.hpp"
#include "models/common/model_file.hpp"
#include "proto/types/forecast.hpp"

namespace pondwatch::alert {

// Everything in an alert model's file; a plain value.
struct AlertModel {
  std::string name;
  PerQuantity<std::optional<LevelModel>> levels;  // Oxygen always has one, and all share its form and horizon.
  std::optional<nn::Network> outlook;
  std::optional<Time> trained_until;  // The newest reading it has seen of the farm that trained it.
  std::map<std::string, std::string> provenance;

  static Result<AlertModel> builtin();
  static Result<AlertModel> load(const Path& path);
  // Verifies the file's checks.
  static Result<AlertModel> from_file(const ModelFile& file);
  [[nodiscard]] ModelFile to_file() const;

  [[nodiscard]] const LevelModel& oxygen() const { return *levels[Quantity::oxygen]; }
  // Tells one set of weights from another.
  [[nodiscard]] std::string fingerprint() const;
};

std::shared_ptr<const WaterForecaster> make_forecaster(const AlertModel& model);

}  // namespace pondwatch::alert
