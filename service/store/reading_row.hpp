#pragma once

#include <functional>

#include "proto/types/logged.hpp"
#include "service/store/schema.hpp"

namespace pondwatch::store {

// A row of `readings`: compact, as a full disk makes many of them wait in memory.
struct ReadingRow {
  ReadingRow(const LoggedReading& logged, std::int64_t stream, std::int64_t ticket, std::optional<std::int64_t> echo);

  // Returns false if the row was there already with all these quantities.
  bool insert(sqlite::Database& database) const;

  Time time;
  std::int64_t stream;
  std::int64_t ticket;
  Millis delay;
  std::optional<std::int64_t> seq;
  std::optional<std::int64_t> echo;
  std::int64_t flags = 0;
  std::array<std::optional<std::int32_t>, measured_quantities.size()> ticks;  // In the order of `measured_quantities`.
};

using ReadingVisitor = std::function<void(const LoggedReading& logged, std::int64_t ticket)>;

// By time; of every pond unless one is named.
void visit_readings(sqlite::Database& database, std::optional<std::string_view> pond, const ReadingVisitor& visit);
// The readings stored since the checkpoint, which are not in the samples yet.
void visit_tail(sqlite::Database& database, const ReadingVisitor& visit);

}  // namespace pondwatch::store
