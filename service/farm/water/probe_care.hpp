#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "proto/types/reading.hpp"
#include "proto/types/record.hpp"

namespace pondwatch {

// One pond's calibrations and maintenance, as its records state them.
class ProbeCare {
 public:
  // Replaces everything. `records` are the effective ones, by time.
  void set(std::span<const StoredRecord* const> records, Time now);

  [[nodiscard]] double corrected(std::string_view sensor, Quantity quantity, double value, Time time) const;
  // The end of the maintenance that covers this time.
  [[nodiscard]] std::optional<Time> maintenance_until(std::string_view sensor, Time time) const;
  // The latest end of a maintenance that began by this time.
  [[nodiscard]] std::optional<Time> last_maintenance_end(std::string_view sensor, Time time) const;

  // Whether the correction is of a size that a working probe could need. A mistyped one would hide bad water.
  static bool plausible(const record::Calibration& calibration);

 private:
  struct Correction {
    std::string sensor;
    Quantity quantity;
    Time from;
    double slope;
    double offset;
  };
  struct Window {
    std::optional<std::string> sensor;
    Time from;
    Time until;
  };

  static Correction correction_for(const record::Calibration& calibration, Time from);

  std::vector<Correction> corrections_;  // By time.
  std::vector<Window> windows_;
};

}  // namespace pondwatch
