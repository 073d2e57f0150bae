#include "service/store/fair_share.hpp"

#include <algorithm>

namespace pondwatch::store {
namespace {

constexpr int rows_counted_at_once = 10000;
constexpr int rows_dropped_at_once = 1000;
constexpr std::int64_t reading_bytes = 45;
constexpr std::int64_t shortest_long_run = 20;  // Readings.
// A driver may still send from its last runs, and needs their numbers confirmed.
constexpr std::int64_t runs_kept = 100;

std::vector<ReadingKey> keys_after(sqlite::Database& database, ReadingKey& last, int most) {
  std::vector<ReadingKey> keys;
  for (auto row = database.query("SELECT time, stream, ticket FROM readings WHERE (time, stream, ticket) > (?, ?, ?) "
                                 "ORDER BY time, stream, ticket LIMIT ?",
                                 last.time, last.stream, last.ticket, most);
       row.next();) {
    keys.push_back({row.integer(0), row.integer(1), row.integer(2)});
  }
  last = keys.empty() ? ReadingKey{} : keys.back();
  return keys;
}

}  // namespace

bool FairShare::step(sqlite::Database& database) {
  sqlite::Transaction transaction(database);
  const bool more = stage_ == Stage::counting_readings   ? count_readings(database)
                    : stage_ == Stage::counting_streams  ? count_streams(database)
                    : stage_ == Stage::dropping_readings ? drop_readings(database)
                                                         : drop_streams(database);
  transaction.commit();
  if (more) return true;
  if (stage_ == Stage::counting_streams) share_out();
  stage_ = static_cast<Stage>(static_cast<int>(stage_) + 1);
  return stage_ != Stage::done;
}

bool FairShare::count_readings(sqlite::Database& database) {
  const auto keys = keys_after(database, last_reading_, rows_counted_at_once);
  for (const auto& key : keys) ++runs_[key.stream].readings;
  return std::ssize(keys) == rows_counted_at_once;
}

bool FairShare::count_streams(sqlite::Database& database) {
  int counted = 0;
  // The names stand in the index too.
  for (auto row = database.query("SELECT id, pond, sensor, 2 * length(CAST(pond || sensor || boot AS BLOB)) + 40 "
                                 "FROM streams WHERE id > ? ORDER BY id LIMIT ?",
                                 last_stream_, rows_dropped_at_once);
       row.next(); ++counted) {
    last_stream_ = row.integer(0);
    auto& run = runs_[last_stream_];
    run.own_bytes = row.integer(3);
    run.payer = &payers_[fmt::format("{}/{}", row.text(1), run.readings < shortest_long_run ? "" : row.text(2))];
    run.payer->bytes += run.readings * reading_bytes;
    if (++run.payer->runs > runs_kept) run.payer->bytes += run.own_bytes;
  }
  return counted == rows_dropped_at_once;
}

void FairShare::share_out() {
  std::vector<std::int64_t> sizes;
  for (const auto& [name, payer] : payers_) sizes.push_back(payer.bytes);
  std::ranges::sort(sizes, std::greater());
  sizes.push_back(0);
  std::int64_t level = 0;
  std::int64_t of_the_largest = 0;
  for (std::size_t payers = 1; payers < sizes.size(); ++payers) {
    of_the_largest += sizes[payers - 1];
    level = (of_the_largest - excess_bytes_) / static_cast<std::int64_t>(payers);
    if (level >= sizes[payers]) break;
  }
  // Sizes are estimates, and may be off twofold. If more has to go, the next round finds that out.
  level = std::max(level, sizes.front() / 2);
  for (auto& [name, payer] : payers_) payer.owes = payer.bytes - level;
  last_reading_ = {};
  last_stream_ = std::numeric_limits<std::int64_t>::min();
}

bool FairShare::drop_readings(sqlite::Database& database) {
  const auto keys = keys_after(database, last_reading_, rows_dropped_at_once);
  for (const auto& [time, stream, ticket] : keys) {
    auto& run = runs_[stream];
    if (run.payer == nullptr || run.payer->owes <= 0) continue;
    database.run("DELETE FROM readings WHERE time = ? AND stream = ? AND ticket = ?", time, stream, ticket);
    run.payer->owes -= reading_bytes;
    if (--run.readings == 0 && run.payer->runs > runs_kept) run.payer->owes -= run.own_bytes;
    dropped_anything_ = true;
  }
  return !keys.empty() && std::ranges::any_of(payers_, [](const auto& entry) { return entry.second.owes > 0; });
}

bool FairShare::drop_streams(sqlite::Database& database) {
  int dropped = 0;
  for (auto next = runs_.upper_bound(last_stream_); next != runs_.end() && dropped < rows_dropped_at_once; ++next) {
    const auto& [stream, run] = *next;
    last_stream_ = stream;
    if (run.payer == nullptr || run.readings != 0 || run.payer->runs <= runs_kept || run.in_use || stream < 0) continue;
    database.run("DELETE FROM seq_ranges WHERE stream = ?", stream);
    database.run("DELETE FROM streams WHERE id = ?", stream);
    --run.payer->runs;
    ++dropped;
    dropped_anything_ = true;
  }
  return dropped == rows_dropped_at_once;
}

}  // namespace pondwatch::store
