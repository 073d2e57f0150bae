#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "proto/sqlite/sqlite.hpp"
#include "proto/types/logged.hpp"
#include "proto/types/seq_set.hpp"

namespace pondwatch::store {

struct PondAck {
  std::string pond;
  TelemetryAck ack;
};

// The sensors heard lately and the sequence numbers stored for each: a cache of `streams` and `seq_ranges`, together
// with what has not been written to them yet.
class Streams {
 public:
  struct Stream {
    std::int64_t id = 0;
    std::string pond;
    std::string sensor;
    std::string boot;
    SeqSet seqs;                // The latest ranges; older ones are looked up.
    SeqSet unsaved_seqs;        // Those of `seqs` that are not in the database yet.
    std::int64_t highest = -1;  // A number above this is new without looking.
    Time last_time;
    int with_last_time = 0;  // Readings in a row.
    bool saved = false;
    Millis used{};
  };

  Stream& find(sqlite::Database& database, const LoggedReading& logged, Millis steady);

  // A number that is there already is acknowledged again, as the first acknowledgement may have been lost.
  bool has(sqlite::Database& database, Stream& stream, std::int64_t seq);
  void add(Stream& stream, std::int64_t seq);

  // Rows of `readings` cannot be written before their stream is.
  [[nodiscard]] bool any_new() const { return any_new_; }

  void write(sqlite::Database& database, Time now) const;
  void written(Millis steady);
  // Call only once everything added has been synced.
  std::vector<PondAck> take_acks();
  // Drops all that can be looked up again. Only straight after written().
  void forget_idle();
  template <class Visit>
  void each_id(Visit visit) const {
    for (const auto& [key, stream] : streams_) visit(stream.id);
  }

 private:
  std::unordered_map<std::string, Stream> streams_;
  std::set<Stream*> changed_;
  std::set<Stream*, std::less<>> owed_;
  std::int64_t last_id_ = 0;
  bool any_new_ = false;
  Millis swept_{};
  std::size_t left_by_sweep_ = 0;
};

}  // namespace pondwatch::store
