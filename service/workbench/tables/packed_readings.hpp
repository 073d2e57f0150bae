#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "proto/types/reading.hpp"

namespace pondwatch {

// Millions of readings have to fit a small box, so only the quantities that a log has take room.
class PackedReadings {
 public:
  PackedReadings() = default;
  PackedReadings(const PerQuantity<bool>& present, std::size_t expected) {
    for (const auto quantity : measured_quantities) {
      if (present[quantity]) quantities_.push_back(quantity);
    }
    times_.reserve(expected);
    file_rows_.reserve(expected);
    values_.reserve(expected * quantities_.size());
  }

  [[nodiscard]] std::size_t size() const { return times_.size(); }
  [[nodiscard]] bool empty() const { return times_.empty(); }
  [[nodiscard]] TimedValues at(std::size_t index) const {
    TimedValues reading{times_.at(index)};
    auto place = index * quantities_.size();
    for (const auto quantity : quantities_) {
      if (const double value = values_[place++]; !std::isnan(value)) reading.values[quantity] = value;
    }
    return reading;
  }
  [[nodiscard]] TimedValues front() const { return at(0); }
  [[nodiscard]] TimedValues back() const { return at(size() - 1); }
  // How many of the file's rows gave it a value.
  [[nodiscard]] std::size_t file_rows(std::size_t index) const { return file_rows_[index]; }
  [[nodiscard]] std::vector<TimedValues> all() const {
    std::vector<TimedValues> readings(size());
    for (std::size_t index = 0; index < size(); ++index) readings[index] = at(index);
    return readings;
  }

  void add(const TimedValues& reading, std::size_t file_rows) {
    times_.push_back(reading.time);
    file_rows_.push_back(static_cast<std::uint8_t>(file_rows));
    for (const auto quantity : quantities_) {
      values_.push_back(reading.values[quantity].value_or(std::numeric_limits<double>::quiet_NaN()));
    }
  }

 private:
  std::vector<Quantity> quantities_;
  std::vector<Time> times_;
  std::vector<std::uint8_t> file_rows_;
  std::vector<double> values_;
};

}  // namespace pondwatch
