#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "proto/types/reading.hpp"
#include "proto/types/record.hpp"

namespace pondwatch {

// One pond's calibrations and maintenance, as its records state them.
class ProbeCare {
 public:
  struct Maintenance {
    std::optional<std::string> sensor;
    Time from;
    Time until;
    std::string record_id;
  };

  // Replaces everything. `records` are the effective ones, by time.
  void set(std::span<const StoredRecord* const> records, Time now);
  // What has been entered so far counts no more, in later calls of set() too.
  void drop_maintenance();

  // The one in force for a reading of this time, or null.
  [[nodiscard]] const record::Calibration* calibration(std::string_view sensor, Quantity quantity, Time time) const;
  [[nodiscard]] double corrected(std::string_view sensor, Quantity quantity, double value, Time time) const;
  // The latest that began by this time. One that was ended early is over by then.
  [[nodiscard]] std::optional<Maintenance> last_maintenance(std::string_view sensor, Time time) const;
  // The end of the maintenance that covers this time.
  [[nodiscard]] std::optional<Time> maintenance_until(std::string_view sensor, Time time) const;
  [[nodiscard]] bool any_maintenance_at(Time time) const;

 private:
  std::vector<std::pair<Time, record::Calibration>> calibrations_;  // By time.
  std::vector<Maintenance> maintenance_;                            // By time, with the records that end one.
  std::set<std::string> dropped_;                                   // Ids of records.
};

}  // namespace pondwatch
