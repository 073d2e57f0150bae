#pragma once

#include <optional>
#include <set>
#include <span>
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
// For keeping in memory: a lab record keeps its quantities, and a few of its other values for people to know it by.
StoredRecord slimmed(StoredRecord stored);

// An accepted record as a reading of the sensor "hand". nullopt if it holds no water value.
std::optional<LoggedReading> typed_reading(const StoredRecord& stored);

// The ids of those that would pass for the newest once their time comes round again. `records` are in the order
// received.
std::set<std::string_view> entered_before_clock_went_back(std::span<const StoredRecord> records);

}  // namespace pondwatch
