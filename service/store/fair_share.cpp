#include "service/store/fair_share.hpp"

#include <algorithm>

namespace pondwatch::store {
namespace {

constexpr int rows_counted_at_once = 10000;
constexpr int rows_dropped_at_once = 1000;
constexpr std::int64_t reading_bytes = 45;
constexpr std::int64_t sample_bytes = 60;
// The oldest. A pond has at most one sample at a time, so it outgrows the others only by reaching further back.
constexpr int most_samples_counted = 200'000;
constexpr std::size_t most_devices = 64;        // Of a pond.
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

// Sets what each of a map's payers owes, so that the largest come down to one level.
void divide_debt(auto& payers, std::int64_t debt) {
  std::vector<std::int64_t> sizes{0};
  for (const auto& [name, payer] : payers) sizes.push_back(payer.bytes);
  std::ranges::sort(sizes, std::greater());
  std::int64_t level = 0;
  std::int64_t of_the_largest = 0;
  for (std::size_t paying = 1; paying < sizes.size(); ++paying) {
    of_the_largest += sizes[paying - 1];
    level = (of_the_largest - debt) / static_cast<std::int64_t>(paying);
    if (level >= sizes[paying]) break;
  }
  // Sizes are estimates, and may be off twofold. If more has to go, the next round finds that out.
  level = std::max(level, sizes.front() / 2);
  for (auto& [name, payer] : payers) payer.owes = std::max<std::int64_t>(payer.bytes - level, 0);
}

}  // namespace

bool FairShare::step(sqlite::Database& database) {
  sqlite::Transaction transaction(database);
  const bool more = work(database);
  transaction.commit();
  if (more) return true;
  if (stage_ == Stage::counting_samples) share_out();
  stage_ = static_cast<Stage>(static_cast<int>(stage_) + 1);
  return stage_ != Stage::done;
}

bool FairShare::work(sqlite::Database& database) {
  if (stage_ == Stage::counting_readings) return count_readings(database);
  if (stage_ == Stage::counting_streams) return count_streams(database);
  if (stage_ == Stage::counting_samples) return count_samples(database);
  if (stage_ == Stage::dropping_readings) return drop_readings(database);
  return stage_ == Stage::dropping_streams ? drop_streams(database) : drop_samples(database);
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
    auto& pond = ponds_[std::string(row.text(1))];
    const std::string sensor(row.text(2));
    const bool counts_apart =
        run.readings >= shortest_long_run && (pond.devices.size() < most_devices || pond.devices.contains(sensor));
    run.own_bytes = row.integer(3);
    run.device = &pond.devices[counts_apart ? sensor : "/"];
    const auto bytes = run.readings * reading_bytes + (++run.device->runs > runs_kept ? run.own_bytes : 0);
    run.device->bytes += bytes;
    pond.bytes += bytes;
  }
  return counted == rows_dropped_at_once;
}

std::vector<FairShare::SampleKey> FairShare::next_samples(sqlite::Database& database, int most) {
  std::vector<SampleKey> keys;
  for (auto row =
           database.query("SELECT time, pond FROM samples WHERE (time, pond) > (?, ?) ORDER BY time, pond LIMIT ?",
                          last_sample_.time, last_sample_.pond, most);
       row.next();) {
    keys.push_back({row.integer(0), std::string(row.text(1))});
  }
  if (!keys.empty()) last_sample_ = keys.back();
  return keys;
}

bool FairShare::count_samples(sqlite::Database& database) {
  const auto keys = next_samples(database, rows_counted_at_once);
  for (const auto& key : keys) {
    auto& pond = ponds_[key.pond];
    pond.bytes += sample_bytes;
    ++pond.samples;
  }
  samples_counted_ += rows_counted_at_once;
  return std::ssize(keys) == rows_counted_at_once && samples_counted_ < most_samples_counted;
}

void FairShare::share_out() {
  divide_debt(ponds_, excess_bytes_);
  for (auto& [id, pond] : ponds_) {
    divide_debt(pond.devices, pond.owes);
    const auto in_readings = pond.bytes - pond.samples * sample_bytes;
    if (pond.owes <= in_readings) continue;
    for (auto& [sensor, device] : pond.devices) device.owes = device.bytes;
    pond.samples_owed = (pond.owes - in_readings + sample_bytes - 1) / sample_bytes;
  }
  last_reading_ = {};
  last_stream_ = std::numeric_limits<std::int64_t>::min();
  last_sample_ = {};
}

bool FairShare::drop_readings(sqlite::Database& database) {
  const auto keys = keys_after(database, last_reading_, rows_dropped_at_once);
  for (const auto& [time, stream, ticket] : keys) {
    auto& run = runs_[stream];
    if (run.device == nullptr || run.device->owes <= 0) continue;
    database.run("DELETE FROM readings WHERE time = ? AND stream = ? AND ticket = ?", time, stream, ticket);
    run.device->owes -= reading_bytes;
    if (--run.readings == 0 && run.device->runs > runs_kept) run.device->owes -= run.own_bytes;
    dropped_anything_ = true;
  }
  const auto in_debt = [](const auto& pond) {
    return std::ranges::any_of(pond.second.devices, [](const auto& device) { return device.second.owes > 0; });
  };
  return !keys.empty() && std::ranges::any_of(ponds_, in_debt);
}

bool FairShare::drop_streams(sqlite::Database& database) {
  int dropped = 0;
  for (auto next = runs_.upper_bound(last_stream_); next != runs_.end() && dropped < rows_dropped_at_once; ++next) {
    const auto& [stream, run] = *next;
    last_stream_ = stream;
    if (run.device == nullptr || run.readings != 0 || run.device->runs <= runs_kept || run.in_use || stream < 0)
      continue;
    database.run("DELETE FROM seq_ranges WHERE stream = ?", stream);
    database.run("DELETE FROM streams WHERE id = ?", stream);
    --run.device->runs;
    ++dropped;
    dropped_anything_ = true;
  }
  return dropped == rows_dropped_at_once;
}

bool FairShare::drop_samples(sqlite::Database& database) {
  const auto keys = next_samples(database, rows_dropped_at_once);
  for (const auto& [time, pond] : keys) {
    if (ponds_[pond].samples_owed-- <= 0) continue;
    database.run("DELETE FROM samples WHERE time = ? AND pond = ?", time, pond);
    dropped_anything_ = dropped_samples_ = true;
  }
  return !keys.empty() && std::ranges::any_of(ponds_, [](const auto& pond) { return pond.second.samples_owed > 0; });
}

}  // namespace pondwatch::store
