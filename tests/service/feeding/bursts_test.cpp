// The short cuts that keep a record cheap and a large farm small must change no verdict and no meal.
#include <gmock/gmock.h>

#include <random>

#include "models/alert/window.hpp"
#include "tests/service/daemon/farm_rig.hpp"
#include "tests/service/feeding/fed_pond.hpp"

namespace pondwatch::test {
namespace {

static_assert(alert::Window::span + 2 <= alert::ticks(WaterHistory::span), "the history is too short for a forecast");

// Of every type, dated anyhow, with slips, corrections and retractions.
class RandomRecords {
 public:
  explicit RandomRecords(unsigned seed) : random_(seed) {}

  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  Record next(const StoredHistory& stored, Time now) {
    Record record{.id = fmt::format("random{}", ++made_), .by = "Ana", .body = body(), .confirmed = below(15) == 0};
    if (below(2) == 0) record.time = now - below(below(2) == 0 ? 20 : 400) * 30min;
    if (below(4) > 0) return record;
    const auto& earlier = stored.records[static_cast<std::size_t>(below(static_cast<int>(stored.records.size())))];
    record.corrects = earlier.record.id;
    for (int tries = 0; tries < 40 && record.type() != earlier.record.type(); ++tries) record.body = body();
    if (below(3) == 0) record.body = record::Retract{};
    return record;
  }

 private:
  record::Body body() {
    const double size = below(10) == 0 ? 9 : 0.3 + below(10) / 10.0;
    const std::vector<record::Body> usual{record::Tray{10 * size},          record::FeedEaten{20'000 * size},
                                          record::FeedEaten{9'000 * size},  record::Mortality{std::round(8000 * size)},
                                          record::Weighing{8 + 3 * size},   record::Lab{{{"tan_mg_l", size}}},
                                          record::HandReading{{{28, size}}}};
    const std::vector<record::Body> rare{record::Population{std::round(70'000 * size), "count"},
                                         record::Harvest{600 * size, 10, below(3) == 0},
                                         record::Stocking{100'000, 10},
                                         record::Dry{below(2) == 0},
                                         record::Hold{},
                                         record::Cut{10 * size, 2},
                                         record::Override{10'000 * size},
                                         record::Maintenance{"sonde", 30},
                                         record::Calibration{"sonde", Quantity::oxygen, {{5, 5 + size / 2}}}};
    const auto& bodies = below(6) == 0 ? rare : usual;
    return bodies[static_cast<std::size_t>(below(static_cast<int>(bodies.size())))];
  }

  std::mt19937 random_;
  int made_ = 0;
};

std::vector<StoredRecord> copies_of(const feeding::Records& records) {
  std::vector<StoredRecord> copies;
  for (const auto* stored : records) copies.push_back(*stored);
  return copies;
}

TEST(RecordBursts, EachIsJudgedAsIfEverythingHadBeenWorkedOutAfresh) {
  for (unsigned seed = 1; seed <= 8; ++seed) {
    RandomRecords random(seed);
    FedPond pond;
    pond.feeder_answers = true;
    pond.stock();
    pond.run_for(9 * 24h);
    for (int step = 0; step < 120; ++step) {
      SCOPED_TRACE(fmt::format("seed {}, step {}", seed, step));
      const auto record = random.next(pond.stored, pond.now.wall);
      PondRecords afresh(pond.context(), pond.stored);
      const auto expected = afresh.take(record, pond.now.wall);
      const auto taken = pond.records->take(
          record, pond.now.wall, [&] { return pond.stored; }, true);
      ASSERT_EQ(taken.stored, expected.stored);
      ASSERT_EQ(taken.message, expected.message);
      if (taken.stored.verdict != Verdict::refused) pond.stored.records.push_back(taken.stored);
      if (random.below(15) > 0) continue;
      pond.records->catch_up();
      ASSERT_EQ(pond.records->dry(), afresh.dry());
      ASSERT_EQ(pond.records->latest_summary(pond.now.wall), afresh.latest_summary(pond.now.wall));
      ASSERT_TRUE(pond.records->close());
      pond.feeding->records_changed(pond.now.wall);
      pond.run_for(random.below(9) * 1h);
    }
  }
}

TEST(PackedBooks, GiveTheSameReceiptsAndMealsAsOpenOnes) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    RandomRecords random(seed);
    FedPond open;
    FedPond packed;
    for (auto* pond : {&open, &packed}) {
      pond->feeder_answers = true;
      pond->stock();
    }
    for (int step = 0; step < 100; ++step) {
      const auto record = random.next(open.stored, open.now.wall);
      const auto wait = random.below(12) * 1h;
      ASSERT_TRUE(packed.records->close());
      ASSERT_EQ(packed.send(record).message, open.send(record).message) << seed << ", " << step;
      ASSERT_TRUE(packed.records->close());
      for (auto* pond : {&open, &packed}) pond->run_for(wait);
    }
    ASSERT_TRUE(packed.records->close());
    EXPECT_EQ(packed.published, open.published);
    EXPECT_EQ(packed.records->meals(), open.records->meals());
    EXPECT_EQ(copies_of(packed.records->versions().in_force()), copies_of(open.records->versions().in_force()));
    EXPECT_EQ(packed.records->questions(open.now.wall), open.records->questions(open.now.wall));
  }
}

TEST(PackedBooks, ALargeFarmKeepsFewOpenAndFeedsEveryPondAlike) {
  constexpr std::size_t ponds = 3 * OpenBooks::most;
  FarmRig rig(ponds, {18h + 10min});
  for (const auto& pond : rig.settings.ponds()) {
    rig.farm->take(&pond, {.id = "s", .body = record::Stocking{100'000, 10}}, rig.now);
    rig.farm->take(&pond, {.id = "c", .body = record::Cut{50}}, rig.now);
  }
  rig.pass(5min);
  for (std::size_t pond = 0; pond < ponds; ++pond) rig.send(water_with(7), "sonde", 0ms, pond);
  rig.pass(6min);
  ASSERT_EQ(rig.meals.size(), ponds);
  EXPECT_THAT(rig.meals, testing::Each(testing::Field(&FeedCommand::amount_g, 22'500)));
  const auto is_open = [](const Pond& pond) { return pond.records().at_hand(); };
  EXPECT_LE(std::ranges::count_if(rig.farm->ponds(), is_open), OpenBooks::most);
}

TEST(RecordBursts, TheNextMealIsWorkedOutAndTheHistoryReadNoMoreOftenForMoreRecords) {
  const auto work_for = [](const record::Body& body, int count) {
    const auto predictor = std::make_shared<EchoPredictor>();
    FarmRig rig(1, {20h}, {.feed = predictor});
    const auto* pond = rig.settings.ponds().data();
    StoredHistory stored;
    int loads = 0;
    const auto send = [&](Record record) {
      const auto load = [&] { return ++loads, stored; };
      EXPECT_EQ(rig.farm->take(pond, std::move(record), rig.now, load).verdict, Verdict::accepted);
      stored.records.push_back(rig.farm->effects().records.back());
      rig.pass(0ms);
    };
    send({.id = "s", .time = rig.now.wall - 10 * 24h, .body = record::Stocking{100'000, 10}});
    for (int number = 0; number < count; ++number) {
      const auto id = std::to_string(number);
      send({.id = id, .time = rig.now.wall - 9 * 24h + number * 1h, .body = body});
      send({.id = id + "c", .body = body, .corrects = id});
    }
    return std::pair(predictor->calls, loads);
  };
  for (const auto& body :
       std::vector<record::Body>{record::Lab{{{"tan_mg_l", 0.1}}}, record::HandReading{{{28, 7}}}, record::Tray{5},
                                 record::Mortality{1}, record::FeedEaten{40'000}, record::Weighing{10}}) {
    EXPECT_EQ(work_for(body, 200), work_for(body, 20)) << body.index();
  }
}

TEST(RecordBursts, AMealThatFallsDueInOneHeedsAllOfIt) {
  FarmRig rig(1, {18h + 10min});
  rig.enter(record::Stocking{100'000, 10});
  rig.pass(9min + 49s + 900ms);
  rig.send(water_with(7));
  for (int number = 0; number < 50; ++number) rig.enter(record::Mortality{1000});
  rig.pass(100ms);
  ASSERT_EQ(rig.meals.size(), 1);
  EXPECT_EQ(rig.meals[0].amount_g, 22'500);
}

TEST(RecordBursts, BadWaterRingsAtOnceAndTheRestFollowsWithinSeconds) {
  FarmRig rig(1, {6h});
  rig.enter(record::Stocking{100'000, 10});
  for (int number = 0; number < RecordPace::most_at_once; ++number) rig.enter(record::Tray{5});
  const auto slip = rig.enter(record::HandReading{{{28, 0.7}}});
  EXPECT_EQ(rig.open_level(AlertKind::water), Level::severe);
  rig.farm->take(rig.settings.ponds().data(), {.id = "c", .body = record::HandReading{{{28, 7}}}, .corrects = slip.id},
                 rig.now);
  rig.enter(record::Mortality{5000});
  for (auto passed = 0ms; passed < RecordPace::sustained_gap; passed += 500ms) {
    rig.enter(record::Tray{5});
    rig.pass(500ms);
  }
  EXPECT_EQ(rig.open_level(AlertKind::water), Level::none);
  EXPECT_EQ(rig.open_level(AlertKind::feeder, std::nullopt), Level::medium);
}

}  // namespace
}  // namespace pondwatch::test
