#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/types/logged.hpp"
#include "proto/types/record.hpp"

// The water values in `reading` and `lab` records.
namespace pondwatch {

// A lab's names are read as a device's are, so "TAN" and "DO" count.
struct LabValues {
  Values values;
  std::vector<std::string> unusable;  // Names of a quantity, but with a value or a unit that does not fit it.
};
LabValues read_lab_values(const record::Lab& lab);

// An accepted record as a reading of the sensor "hand". nullopt if it holds no water value.
std::optional<LoggedReading> typed_reading(const StoredRecord& stored);

}  // namespace pondwatch
