// Who pays when the database is full.
#include "tests/service/storage/kept_farm.hpp"

namespace pondwatch::test {
namespace {

class FullDatabase : public testing::Test {
 protected:
  FullDatabase() {
    farm_.lay_down(small_farm().bytes);
    farm_.start();
    must(farm_.engine().flush(farm_.loop_time()));
    history_ = rows_in(farm_.database);
  }

  void flood(int count, std::string_view channel, const std::function<KeptFarm::Json(int)>& message) {
    for (int number = 0; number < count; ++number) {
      farm_.post("p1", channel, message(number));
      if (number % 200 == 0) farm_.pass(10s);
    }
    while (farm_.engine().records_wait()) farm_.turn();
    farm_.pass(5s);
    ASSERT_GT(must(farm_.reader().holdings()).bytes, 1'500'000) << "the flood is too small to prove anything";
    farm_.pass(1h);
    for (int step = 0; step < 1000; ++step) farm_.pass(250ms);  // As often as the daemon turns.
  }

  void expect_history_kept() const {
    const auto rows = rows_in(farm_.database);
    for (const auto* table : {"readings", "records", "meals"}) {
      EXPECT_TRUE(std::ranges::includes(rows.at(table), history_.at(table))) << table;
    }
    for (const auto* table : {"samples", "hours"}) EXPECT_GE(rows.at(table).size(), history_.at(table).size());
    EXPECT_FALSE(farm_.system_alert("size"));
  }

  // Those that count towards the limit.
  [[nodiscard]] std::int64_t bytes() const {
    return store::used_bytes(*store::open_for_reading(farm_.database)) -
           std::stoll(must(farm_.reader().note(store::book_bytes_note)).value());
  }

  KeptFarm farm_{"[storage]\nmax_size_mb = 1\n"};
  TableRows history_;
};

TEST_F(FullDatabase, ADeviceWithTwentyThousandBootsPaysAlone) {
  flood(20'000, "telemetry", [](int number) {
    return KeptFarm::Json{{"sensor", "flaky"}, {"boot", fmt::format("{:032x}", number)}, {"seq", 1}, {"ph", 7.9}};
  });
  expect_history_kept();
  EXPECT_LE(bytes(), 1'000'000);
}

TEST_F(FullDatabase, ADeviceThatNeverStopsTalkingPaysAlone) {
  flood(25'000, "telemetry", [](int number) {
    return KeptFarm::Json{{"sensor", "chatty"}, {"boot", "b"}, {"seq", number}, {"ph", 7.9}, {"temperature_c", 28}};
  });
  expect_history_kept();
  EXPECT_LE(bytes(), 1'000'000);
}

TEST_F(FullDatabase, ADeviceThatSkipsEveryOtherNumberPaysAlone) {
  flood(45'000, "telemetry", [](int number) {
    return KeptFarm::Json{{"sensor", "gappy"}, {"boot", "b"}, {"seq", 1'000'000'000 + 2 * number}, {"ph", 7.9}};
  });
  expect_history_kept();
  EXPECT_LE(bytes(), 1'000'000);
}

TEST_F(FullDatabase, ADeviceWithEverNewNamesPaysAlone) {
  flood(25'000, "telemetry", [](int number) {
    return KeptFarm::Json{{"sensor", fmt::format("s{}", number / 25)}, {"boot", "b"}, {"seq", number}, {"ph", 7.9}};
  });
  expect_history_kept();
  EXPECT_LE(bytes(), 1'000'000);
}

TEST_F(FullDatabase, ABacklogOfMonthsCostsNoOtherPondAnything) {
  const auto first = farm_.now.wall - 100 * 24h;
  flood(25'000, "telemetry", [&](int number) {
    return KeptFarm::Json{
        {"sensor", "logger"}, {"time", rfc3339(first + number * 2min)}, {"do_mg_l", 6.5}, {"ph", 7.9}};
  });
  for (const auto& [table, rows] : rows_in(farm_.database)) {
    if (table != "readings" && table != "samples") continue;
    for (const auto& row : history_.at(table)) EXPECT_TRUE(rows.contains(row) || row.find("|p1|") != row.npos) << row;
  }
  EXPECT_TRUE(farm_.system_alert("size"));
  EXPECT_LE(bytes(), 1'000'000);
}

TEST_F(FullDatabase, RecordsPushOutNoHistory) {
  flood(600, "record", [](int number) {
    KeptFarm::Json values;
    for (int name = 0; name < 100; ++name) values[fmt::format("a_long_name_for_a_value_{}", name)] = number;
    return KeptFarm::Json{{"id", std::to_string(number)}, {"type", "lab"}, {"values", values}};
  });
  expect_history_kept();
}

TEST_F(FullDatabase, AStalledExportKeepsNoSnapshotThatWouldGrowTheLog) {
  const auto writer = store::open_for_writing(farm_.database);
  writer->set_patience(0ms);
  int visits = 0;
  const auto log_can_be_emptied = [&](const auto&...) {
    if (visits++ % 50 != 0) return;
    EXPECT_EQ(writer->integer("PRAGMA wal_checkpoint(TRUNCATE)"), 0);
    writer->run("INSERT OR REPLACE INTO notes VALUES ('visits', ?)", visits);
  };
  const auto reader = farm_.reader();
  must(reader.each_reading(std::nullopt, log_can_be_emptied));
  must(reader.each_sample(std::nullopt, {}, log_can_be_emptied));
  visits = 0;
  must(reader.each_alert_event(std::nullopt, log_can_be_emptied));
  EXPECT_GT(visits, 0);
}

}  // namespace
}  // namespace pondwatch::test
