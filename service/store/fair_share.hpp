#pragma once

#include <map>
#include <string>
#include <vector>

#include "service/store/reading_row.hpp"

namespace pondwatch::store {

// Makes room among the raw readings at the cost of the devices that take the most, so that none pushes out another's.
// It counts what each holds, and then drops the oldest of those above a common level, a small batch at a time.
class FairShare {
 public:
  explicit FairShare(std::int64_t excess_bytes) : excess_bytes_(excess_bytes) {}

  // False once it is done.
  bool step(sqlite::Database& database);
  [[nodiscard]] bool dropped_anything() const { return dropped_anything_; }
  // Its row in `streams` stays.
  void spare(std::int64_t stream) { runs_[stream].in_use = true; }

 private:
  enum class Stage : std::uint8_t { counting_readings, counting_streams, dropping_readings, dropping_streams, done };
  // One sensor, or all the short runs of a pond, which is what a device with ever new names or boots leaves.
  struct Payer {
    std::int64_t bytes = 0;
    std::int64_t owes = 0;
    std::int64_t runs = 0;
  };
  struct Run {
    std::int64_t readings = 0;
    std::int64_t own_bytes = 0;
    Payer* payer = nullptr;
    bool in_use = false;
  };

  bool count_readings(sqlite::Database& database);
  bool count_streams(sqlite::Database& database);
  void share_out();
  bool drop_readings(sqlite::Database& database);
  bool drop_streams(sqlite::Database& database);

  std::int64_t excess_bytes_;
  Stage stage_ = Stage::counting_readings;
  ReadingKey last_reading_;
  std::int64_t last_stream_ = std::numeric_limits<std::int64_t>::min();
  std::map<std::int64_t, Run> runs_;  // By stream.
  std::map<std::string, Payer> payers_;
  bool dropped_anything_ = false;
};

}  // namespace pondwatch::store
