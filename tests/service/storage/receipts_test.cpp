// Receipts, and bursts of records.
#include "tests/service/storage/kept_farm.hpp"

namespace pondwatch::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;

class Entries : public testing::Test {
 protected:
  Entries() { farm_.start(); }

  static KeptFarm::Json lab(int number) {
    return {{"id", fmt::format("lab-{}", number)}, {"type", "lab"}, {"values", {{"secchi_cm", 30 + number % 9}}}};
  }
  void post_burst(int count) {
    for (int number = 0; number < count; ++number) farm_.post("p1", "record", lab(number));
  }
  void work_off_records() {
    while (farm_.engine().records_wait()) farm_.turn();
    farm_.pass(1s);
  }
  [[nodiscard]] std::vector<StoredRecord> stored() const { return must(farm_.reader().records("p1")); }

  KeptFarm farm_;
};

TEST_F(Entries, UnderAShortLockTheReceiptWaitsUntilTheRecordIsOnDisk) {
  const auto importer = store::open_for_writing(farm_.database);
  std::optional<sqlite::Transaction> lock(*importer);
  farm_.send("p1", "record", lab(1));
  farm_.pass(1s);
  EXPECT_THAT(farm_.receipts, testing::IsEmpty());
  lock.reset();
  farm_.pass(1s);
  EXPECT_THAT(farm_.receipts, ElementsAre(Field(&Receipt::verdict, Verdict::accepted)));
  EXPECT_EQ(stored().size(), 1U);
}

TEST_F(Entries, UnderALongLockTheReceiptSaysUnsavedAndAlarmsGoOn) {
  const auto importer = store::open_for_writing(farm_.database);
  std::optional<sqlite::Transaction> lock(*importer);
  farm_.send("p1", "record", lab(1));
  farm_.send("p1", "record", lab(1));
  farm_.send("p2", "telemetry", {{"do_mg_l", 2}});
  EXPECT_TRUE(farm_.severe_water_in("p2"));
  farm_.pass(4s);
  EXPECT_THAT(farm_.receipts, testing::AllOf(testing::SizeIs(2), Each(Field(&Receipt::verdict, Verdict::unsaved))));
  farm_.receipts.clear();
  lock.reset();
  farm_.pass(2s);
  EXPECT_THAT(farm_.receipts,
              ElementsAre(Field(&Receipt::verdict, Verdict::accepted), Field(&Receipt::verdict, Verdict::duplicate)));
  EXPECT_EQ(stored().size(), 1U);
}

TEST_F(Entries, AnAlarmBehindABurstGoesFirstAndSoDoesAnotherPondsRecord) {
  post_burst(1200);
  farm_.post("p2", "telemetry", {{"do_mg_l", 2}});
  farm_.post("p3", "record", lab(-1));
  farm_.turn();
  EXPECT_TRUE(farm_.severe_water_in("p2"));
  EXPECT_LT(stored().size(), 20U);
  work_off_records();
  ASSERT_EQ(farm_.receipts.size(), 1201U);
  EXPECT_THAT(farm_.receipts, Each(Field(&Receipt::verdict, Verdict::accepted)));
  EXPECT_LT(std::ranges::find(farm_.receipts, "lab--1", &Receipt::id) - farm_.receipts.begin(), 20);
  const auto records = stored();
  ASSERT_EQ(records.size(), 1200U);
  for (std::size_t number = 0; number < records.size(); ++number) {
    EXPECT_EQ(records[number].record.id, fmt::format("lab-{}", number));
  }
}

TEST_F(Entries, ABurstThatACrashInterruptsIsFinishedFromTheJournal) {
  post_burst(200);
  farm_.post("p2", "telemetry", {{"do_mg_l", 2}});
  for (int crashes = 0; crashes < 3; ++crashes) {
    for (int turns = 0; turns < 3; ++turns) farm_.turn();
    must(farm_.engine().flush(farm_.loop_time()));
    ASSERT_LT(stored().size(), 200U);
    farm_.crash();
    farm_.start();
  }
  work_off_records();
  EXPECT_EQ(stored().size(), 200U);
  EXPECT_EQ(must(farm_.reader().holdings()).readings, 1);
}

TEST_F(Entries, PastTheLimitAPondsRecordsAreRefusedAndOthersAreNot) {
  auto large = lab(0);
  large["padding"] = std::string(60'000, ' ');
  int number = 0;
  const auto refused = [&] { return std::ranges::count(farm_.receipts, Verdict::refused, &Receipt::verdict); };
  post_burst(200);
  while (refused() == 0 && number < 1000) {
    for (int sent = 0; sent < 16; ++sent, farm_.post("p1", "record", large)) large["id"] = std::to_string(++number);
    farm_.turn();
  }
  EXPECT_GT(refused(), 0);
  farm_.send("p2", "record", lab(-1));
  work_off_records();
  EXPECT_EQ(std::ssize(stored()), 200 + number - refused());
  EXPECT_TRUE(must(farm_.reader().record("p2", "lab--1")));
}

TEST_F(Entries, ACorrectionWhileTheDatabaseIsAwayIsNotRefusedAndIsAnsweredLater) {
  farm_.send("p1", "record", lab(1));
  farm_.pass(55h);
  farm_.stop();
  farm_.start();
  farm_.engine().store().give_up({"the card has gone"}, farm_.now);
  farm_.send("p1", "record", {{"id", "undo"}, {"type", "retract"}, {"corrects", "lab-1"}});
  EXPECT_EQ(farm_.receipts.back().verdict, Verdict::unsaved);
  farm_.crash();
  farm_.start();
  EXPECT_EQ(farm_.receipts.back().verdict, Verdict::accepted);
  EXPECT_EQ(stored().size(), 2U);
}

TEST_F(Entries, OnlyThePondWhoseHarvestWaitsBehindABurstWaitsWithItsMeal) {
  for (const auto* pond : {"p1", "p2"}) {
    farm_.send(pond, "record", {{"id", "s"}, {"type", "stocking"}, {"count", 100000}, {"mean_weight_g", 10}});
  }
  farm_.pass(5h + 59min);
  for (const auto* pond : {"p1", "p2"}) farm_.send(pond, "telemetry", {{"do_mg_l", 7}, {"temperature_c", 28}});
  post_burst(100);
  farm_.post("p1", "record", {{"id", "h"}, {"type", "harvest"}, {"weight_kg", 1000}, {"final", true}});
  farm_.now = farm_.now + 1min;
  farm_.turn();
  EXPECT_THAT(farm_.meals, ElementsAre(Field(&Meal::pond, "p2")));
  work_off_records();
  farm_.pass(1min);
  EXPECT_EQ(farm_.meals.size(), 1U);
}

}  // namespace
}  // namespace pondwatch::test
