#pragma once

#include <map>
#include <string>
#include <vector>

#include "service/store/reading_row.hpp"

namespace pondwatch::store {

// Makes room at the cost of the ponds that take the most, and in those of the devices that do, so that none pushes out
// another's history. It counts what each holds, and then drops the oldest of those above a common level, a small batch
// at a time. A pond loses samples only once it has no raw readings left.
class FairShare {
 public:
  explicit FairShare(std::int64_t excess_bytes) : excess_bytes_(excess_bytes) {}

  // False once it is done.
  bool step(sqlite::Database& database);
  [[nodiscard]] bool dropped_anything() const { return dropped_anything_; }
  [[nodiscard]] bool dropped_samples() const { return dropped_samples_; }
  // Its row in `streams` stays.
  void spare(std::int64_t stream) { runs_[stream].in_use = true; }

 private:
  enum class Stage : std::uint8_t {
    counting_readings,
    counting_streams,
    counting_samples,
    dropping_readings,
    dropping_streams,
    dropping_samples,
    done
  };
  struct Payer {
    std::int64_t bytes = 0;
    std::int64_t owes = 0;
  };
  // One sensor, or together all those of a pond that a device with ever new names or boots leaves.
  struct Device : Payer {
    std::int64_t runs = 0;
  };
  struct Pond : Payer {
    std::map<std::string, Device> devices;
    std::int64_t samples = 0;
    std::int64_t samples_owed = 0;
  };
  struct Run {
    std::int64_t readings = 0;
    std::int64_t own_bytes = 0;
    Device* device = nullptr;
    bool in_use = false;
  };
  struct SampleKey {
    std::int64_t time = std::numeric_limits<std::int64_t>::min();
    std::string pond;
  };

  // These return whether their stage has more to do.
  bool work(sqlite::Database& database);
  bool count_readings(sqlite::Database& database);
  bool count_streams(sqlite::Database& database);
  bool count_samples(sqlite::Database& database);
  bool drop_readings(sqlite::Database& database);
  bool drop_streams(sqlite::Database& database);
  bool drop_samples(sqlite::Database& database);

  std::vector<SampleKey> next_samples(sqlite::Database& database, int most);
  void share_out();

  std::int64_t excess_bytes_;
  Stage stage_ = Stage::counting_readings;
  ReadingKey last_reading_;
  std::int64_t last_stream_ = std::numeric_limits<std::int64_t>::min();
  SampleKey last_sample_;
  int samples_counted_ = 0;
  std::map<std::int64_t, Run> runs_;  // By stream.
  std::map<std::string, Pond> ponds_;
  bool dropped_anything_ = false;
  bool dropped_samples_ = false;
};

}  // namespace pondwatch::store
