// Taking an import out again.
#include <random>

#include "service/store/import.hpp"
#include "tests/service/storage/kept_farm.hpp"

namespace pondwatch::test {
namespace {

class Undo : public testing::Test {
 protected:
  Undo() {
    farm_.lay_down(small_farm().bytes);
    farm_.start();
  }

  TableRows rows() {
    must(farm_.engine().flush(farm_.loop_time()));
    auto all = rows_in(farm_.database);
    all.erase("imports");
    return all;
  }
  std::int64_t import(const std::string& pond, const std::vector<TimedValues>& logged) {
    return must(store::import_history(farm_.data, {pond, "wrong.csv"}, logged, farm_.now.wall)).id;
  }
  void undo(std::int64_t id) { must(store::undo_import(farm_.data, id, farm_.now.wall)); }

  KeptFarm farm_;
};

// They overlap the sensors' readings, an earlier import and each other.
TEST_F(Undo, AnyImportsInAnyOrderLeaveEveryRowAsItWas) {
  const auto before = rows();
  std::mt19937 dice(3);
  for (int round = 0; round < 10; ++round) {
    std::vector<std::int64_t> ids;
    for (int file = 0; file < 3; ++file) {
      std::vector<TimedValues> logged;
      for (auto time = farm_.now.wall - 1h * (20 + dice() % 55); logged.size() < 200; time += 10s * (1 + dice() % 30)) {
        logged.push_back({time, {{25 + dice() % 5, 1 + dice() % 9}}});
        if (dice() % 2 == 0) logged.back().values[Quantity::ph] = 7.5;
      }
      ids.push_back(import(fmt::format("p{}", 2 + dice() % 2), logged));
    }
    ASSERT_FALSE(rows() == before);
    std::shuffle(ids.begin(), ids.end(), dice);
    for (const auto id : ids) undo(id);
    for (const auto& [table, after] : rows()) ASSERT_EQ(after, before.at(table)) << table << " in round " << round;
  }
}

TEST_F(Undo, WorksAfterTheRawReadingsAreGoneAndOnlyOnce) {
  const auto long_ago = farm_.now.wall - 100 * 24h;
  const auto id = import("p1", {{long_ago, {{28, 1.0}}}});
  farm_.stop();
  farm_.now = farm_.now + 8 * 24h;
  farm_.start();
  farm_.pass(1min);
  ASSERT_EQ(must(farm_.reader().holdings()).readings, 0);
  const auto chart = [&] { return must(farm_.reader().series("p1", {long_ago - 24h, long_ago + 24h}, 1h)); };
  ASSERT_EQ(chart().size(), 1U);
  undo(id);
  EXPECT_THAT(chart(), testing::IsEmpty());
  EXPECT_THAT(store::undo_import(farm_.data, id, farm_.now.wall).error().message, testing::HasSubstr("no import"));
}

TEST_F(Undo, KeepsWhatASensorHasAddedSince) {
  const auto time = farm_.now.wall - 9min;
  const auto id = import("p1", {{time, {{std::nullopt, 1.0}}}});
  farm_.send("p1", "telemetry", {{"sensor", "sonde"}, {"time", rfc3339(time)}, {"do_mg_l", 6.25}});
  rows();
  undo(id);
  const auto samples = must(farm_.reader().series("p1", {time, time + 2min}, sample_period));
  ASSERT_EQ(samples.size(), 1U);
  EXPECT_EQ(samples[0].of[Quantity::oxygen].min(), 6.25);
}

TEST_F(Undo, OfAFeedLogReachesTheRunningDaemon) {
  const auto meal_g = [&] {
    farm_.pass(10s);
    return farm_.engine().core().farm().ponds().front().state(farm_.now).next_meal.value().amount_g;
  };
  const auto before = meal_g();
  const auto now = farm_.now.wall;
  const StoredRecord deaths{"p1", {"log-1", now - 1h, "import", record::Mortality{50'000}}, now};
  const auto id = must(store::import_records(farm_.data, {"p1", "feed.csv"}, {deaths}, now)).id;
  EXPECT_LT(meal_g(), 0.7 * before);
  farm_.send("p1", "record", {{"id", "since"}, {"type", "lab"}, {"values", {{"secchi_cm", 30}}}});
  undo(id);
  EXPECT_NEAR(meal_g(), before, 1);
  EXPECT_FALSE(must(farm_.reader().record("p1", "log-1")));
  EXPECT_TRUE(must(farm_.reader().record("p1", "since")));
}

}  // namespace
}  // namespace pondwatch::test
