#pragma once

#include <memory>

#include "proto/system/files.hpp"
#include "proto/types/forecast.hpp"

namespace pondwatch {

// The model that ships inside the executable.
Result<std::shared_ptr<const WaterForecaster>> builtin_alert_model();

// A file written by `pondwatch train alert`. A damaged or newer one is bad input.
Result<std::shared_ptr<const WaterForecaster>> load_alert_model(const Path& path);

}  // namespace pondwatch
