// The Reader's queries on readings, samples and probes.
#include "service/store/reader.hpp"
#include "service/store/reading_row.hpp"

namespace pondwatch::store {
namespace {

// The tables are keyed by time first, so one pond's rows are looked up step by step rather than sifted from all.
void visit_table(sqlite::Database& database, std::string_view table, Millis step, PondFilter pond, Period period,
                 const SampleVisitor& visit) {
  if (!pond) {
    auto row = database.query(select_samples(table, "time BETWEEN ? AND ?"), period.from, period.to);
    while (row.next()) visit(row.text(1), sample_in(row));
    return;
  }
  const auto one = select_samples(table, "time = ? AND pond = ?");
  const auto following = fmt::format("SELECT min(time) FROM {} WHERE time > ?", table);
  for (auto time = period.from; time <= period.to;) {
    if (auto row = database.query(one, time, *pond); row.next()) {
      visit(*pond, sample_in(row));
      time += step;
    } else if (const auto next = database.integer(following, time)) {
      time = from_epoch_ms(*next);
    } else {
      break;
    }
  }
}

// The stored samples, merged with the readings that no checkpoint has folded into them yet.
void visit_samples(sqlite::Database& database, PondFilter pond, Period period, const SampleVisitor& visit) {
  const sqlite::Transaction snapshot(database, sqlite::Database::Mode::read);
  SampleMap tail;
  if (to_epoch_ms(period.to) > database.integer("SELECT tail_from FROM checkpoint")) {
    visit_tail(database, [&](const LoggedReading& logged, std::int64_t /*ticket*/) {
      const auto end = sample_end(logged.time);
      if (!logged.counts() || (pond && logged.pond != *pond) || end < period.from || end > period.to) return;
      add_to(tail, logged.time, logged.pond, logged.reading.values);
    });
  }
  SampleMerger merger(std::move(tail), visit);
  visit_table(database, "samples", sample_period, pond, period, std::ref(merger));
  merger.finish();
}

// The end of a period that starts the same, and holds a few thousand samples at most.
Time end_of_first_part(sqlite::Database& database, PondFilter pond, Period period) {
  constexpr int samples_per_part = 2000;
  const auto found = database.integer("SELECT time FROM samples WHERE time >= ? ORDER BY time LIMIT 1 OFFSET ?",
                                      period.from, pond ? 0 : samples_per_part);
  if (!found) return period.to;
  const auto end = std::max(period.from, from_epoch_ms(*found));
  return end >= period.to ? period.to : std::min(period.to, end + (pond ? samples_per_part * sample_period : 0ms));
}

ProbeMemory probe_in(const sqlite::Query& row) {
  const auto value = [&](int column) {
    return row.is_null(column) ? std::nullopt : std::optional(from_ticks(row.integer(column)));
  };
  return {.pond = std::string(row.text(0)),
          .sensor = std::string(row.text(1)),
          .quantity = parse_quantity(row.text(2)).value_or(Quantity::salinity),
          .value = value(3),
          .time = row.time(4),
          .usual_gap = Millis{row.integer(5)},
          .unchanged_for = Millis{row.integer(6)},
          .nearly_unchanged_for = Millis{row.integer(8)},
          .flat_for = Millis{row.integer(9)},
          .fine = row.integer(7) != 0,
          .percentage = value(10),
          .raw = value(11),
          .waited = row.integer(12) != 0};
}

}  // namespace

Result<> Reader::each_reading(PondFilter pond, const std::function<void(const LoggedReading&)>& visit) const {
  return sqlite::guard([&] {
    visit_readings(*database_, pond, [&](const LoggedReading& logged, std::int64_t /*ticket*/) { visit(logged); });
  });
}

Result<> Reader::each_sample(PondFilter pond, Period period, const SampleVisitor& visit) const {
  return sqlite::guard([&] {
    std::vector<std::pair<std::string, Sample>> part;
    while (period.from <= period.to) {
      const auto end = end_of_first_part(*database_, pond, period);
      visit_samples(*database_, pond, {period.from, end},
                    [&](std::string_view id, const Sample& sample) { part.emplace_back(id, sample); });
      for (const auto& [id, sample] : part) visit(id, sample);
      part.clear();
      if (end == period.to) break;
      period.from = end + 1ms;
    }
  });
}

Result<std::vector<Sample>> Reader::series(std::string_view pond, Period period, Millis bucket) const {
  const Millis step = bucket >= 1h ? 1h : sample_period;
  bucket = round_up(Time{std::max(bucket, step)}, step).time_since_epoch();
  std::vector<Sample> buckets;
  const auto merge = [&](std::string_view /*pond*/, const Sample& sample) {
    const auto end = round_up(sample.time, bucket);
    if (buckets.empty() || buckets.back().time != end) buckets.push_back({end});
    buckets.back().add(sample);
  };
  period.to = round_up(period.to, step);
  return sqlite::guard([&] {
    if (step == sample_period) {
      visit_samples(*database_, pond, period, merge);
    } else {
      const sqlite::Transaction snapshot(*database_, sqlite::Database::Mode::read);
      visit_table(*database_, "hours", step, pond, period, merge);
    }
    return std::move(buckets);
  });
}

Result<std::vector<ProbeMemory>> Reader::probes() const {
  return sqlite::guard([&] {
    const sqlite::Transaction snapshot(*database_, sqlite::Database::Mode::read);
    std::map<std::tuple<std::string, std::string, Quantity>, ProbeMemory> found;
    for (auto row = database_->query("SELECT pond, sensor, quantity, value, time, usual_gap, unchanged_for, fine, "
                                     "nearly_unchanged_for, flat_for, percentage, raw, waited FROM probes");
         row.next();) {
      const auto probe = probe_in(row);
      found[{probe.pond, probe.sensor, probe.quantity}] = probe;
    }
    visit_tail(*database_, [&](const LoggedReading& logged, std::int64_t /*ticket*/) {
      for (const auto quantity : measured_quantities) {
        const auto value = logged.reading.values[quantity];
        if (!value || !logged.counts()) continue;
        const auto& sensor = logged.reading.sensor;
        auto& probe = found.try_emplace({logged.pond, sensor, quantity}, ProbeMemory{logged.pond, sensor, quantity})
                          .first->second;
        if (probe.value != value) probe.unchanged_for = 0ms;
        probe.value = value;
        probe.time = logged.time;
        probe.waited = false;
      }
    });
    std::vector<ProbeMemory> probes;
    for (auto& [key, probe] : found) probes.push_back(std::move(probe));
    return probes;
  });
}

Result<std::vector<TimedValues>> Reader::history(std::string_view pond, Period period) const {
  std::vector<TimedValues> rows;
  PONDWATCH_TRY(each_sample(pond, period, [&](std::string_view /*pond*/, const Sample& sample) {
    rows.push_back({sample.time, sample.means()});
  }));
  return rows;
}

}  // namespace pondwatch::store
