// A full, slow or failing disk, power cuts, and backups.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "proto/codec/messages.hpp"
#include "tests/e2e/faults/farm_box.hpp"

namespace pondwatch::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Leaves a stocked pond, 100 readings, and a meal that is due but not ordered.
void run_and_stop(FarmBox& box) {
  box.start();
  box.stock();
  box.send_numbered(1, 100);
  box.settle();
  box.stop();
  box.schedule_meal();
}

void overwrite_root_page(const FarmBox& box, std::string_view table) {
  std::size_t page_bytes = 0;
  std::size_t page = 0;
  {
    sqlite::Database database(box.database(), sqlite::Database::Mode::write);
    page_bytes = static_cast<std::size_t>(database.integer("PRAGMA page_size").value());
    page =
        static_cast<std::size_t>(database.integer("SELECT rootpage FROM sqlite_schema WHERE name = ?", table).value());
  }
  box.folder.write(box.database(),
                   contents(box.database()).replace((page - 1) * page_bytes, page_bytes, page_bytes, 'x'));
}

bool kept_beside(const FarmBox& box, const std::string& bytes) {
  const std::filesystem::directory_iterator files(box.data());
  return std::any_of(begin(files), end(files),
                     [&](const auto& file) { return file.path() != box.database() && contents(file) == bytes; });
}

TEST(FullDisk, WhileRunningAlarmsGoOnAndTheRestWaitsForRoom) {
  FarmBox box;
  run_and_stop(box);
  box.start(box.faulty_disk());
  box.set_disk_full(true);
  box.send_numbered(101, 300);
  box.await_system_alert("storage");
  const auto ordered_before = box.doses();
  box.send_oxygen("p2", 2);
  const auto alarm = box.await_water_alarm("p2");
  const auto receipt = box.send_record("p1", R"("type":"mortality","count":5)");
  EXPECT_EQ(receipt.verdict, Verdict::unsaved);
  EXPECT_THAT(receipt.message, HasSubstr("Nothing can be saved"));
  box.await_feeding_turn();
  EXPECT_EQ(box.doses(), ordered_before);
  EXPECT_EQ(box.acknowledged().size(), 100U);

  box.set_disk_full(false);
  box.await_system_alert("storage", AlertEvent::cleared);
  EXPECT_TRUE(box.client.wait_for("pondwatch/farm/p1/receipt", [&](const MqttMessage& message) {
    const auto second = must(decode_receipt(message.payload));
    return second.id == receipt.id && second.verdict == Verdict::accepted;
  }));
  box.await_meal();
  box.expect_stored(300);
  EXPECT_EQ(box.acknowledged().size(), 300U);
  EXPECT_TRUE(must(box.reader().incident(alarm.id)));
  EXPECT_EQ(must(box.reader().records("p1")).size(), 2U);
  box.expect_one_dose();
}

TEST(FullDisk, AtTheStartAlarmsWorkAndAllIsSavedOnceThereIsRoom) {
  FarmBox box;
  run_and_stop(box);
  box.set_disk_full(true);
  box.start(box.faulty_disk());
  const auto warning = box.await_system_alert("storage");
  box.send_numbered(101, 300);
  box.send_oxygen("p2", 2);
  const auto alarm = box.await_water_alarm("p2");
  box.await_feeding_turn();
  EXPECT_THAT(box.doses(), IsEmpty());

  box.set_disk_full(false);
  EXPECT_EQ(box.await_system_alert("storage", AlertEvent::cleared).id, warning.id);
  box.await_meal();
  box.expect_stored(300);
  EXPECT_THAT(must(box.reader().incidents("p2", {}, 10)),
              ::testing::ElementsAre(::testing::Field(&Alert::id, alarm.id)));
}

TEST(Damage, ToReadingsKeepsTheFileAndFeedingGoesOn) {
  FarmBox box;
  run_and_stop(box);
  overwrite_root_page(box, "readings");
  const auto damaged = contents(box.database());
  box.start();
  box.await_system_alert("damaged");
  EXPECT_TRUE(kept_beside(box, damaged));
  box.send_oxygen("p2", 2);
  box.await_water_alarm("p2");
  box.send_oxygen("p1", 7);
  box.await_meal();
}

TEST(Damage, FoundWhileRunningLosesNoReading) {
  FarmBox box;
  run_and_stop(box);
  // Too large to be checked at the start.
  sqlite::Database(box.database(), sqlite::Database::Mode::write)
      .execute("INSERT INTO notes VALUES ('x', zeroblob(2e7))");
  overwrite_root_page(box, "alert_events");
  box.start();
  box.send_numbered(101, 200);
  box.send_oxygen("p2", 2);
  const auto alarm = box.await_water_alarm("p2");
  box.await_system_alert("damaged");
  box.await_meal();
  box.send_numbered(201, 300);
  box.settle();
  box.expect_stored(300);
  EXPECT_TRUE(must(box.reader().incident(alarm.id)));
}

TEST(Damage, ToTheMealLogHoldsFeedingUntilSomeoneAcknowledgesIt) {
  FarmBox box;
  run_and_stop(box);
  for (const auto* part : {"meals", "meals_by_time", "sqlite_autoindex_meals_1"}) overwrite_root_page(box, part);
  box.start();
  const auto alert = box.await_system_alert("meal_log_lost");
  box.kill();
  box.start();
  box.send_oxygen("p1", 7);
  box.await_feeding_turn();
  EXPECT_THAT(box.doses(), IsEmpty());

  box.client.publish("pondwatch/farm/_farm/alert/ack", encode(AlertAck{alert.id, "mei"}));
  box.await_meal();
}

TEST(Damage, ToTheWholeFileStopsNoAlarm) {
  FarmBox box;
  const std::string rubbish(50000, 'x');
  box.folder.write(box.database(), rubbish);
  box.start();
  box.await_system_alert("meal_log_lost");
  EXPECT_TRUE(kept_beside(box, rubbish));
  box.send_oxygen("p2", 2);
  box.await_water_alarm("p2");
  box.send_numbered(1, 100);
  box.settle();
  box.expect_stored(100);
}

TEST(Damage, ThatEmptiesTheFileIsNotTakenForANewFarm) {
  FarmBox box;
  run_and_stop(box);
  box.folder.write(box.database(), "");
  box.start();
  EXPECT_EQ(box.await_system_alert("meal_log_lost").level, Level::severe);
}

TEST(Damage, ThatDeletesTheFileUnderTheDaemonIsHeardAtOnce) {
  FarmBox box;
  run_and_stop(box);
  box.start();
  std::filesystem::remove(box.database());
  EXPECT_EQ(box.await_system_alert("meal_log_lost").level, Level::severe);
  box.send_oxygen("p2", 2);
  box.await_water_alarm("p2");
  box.settle();
}

TEST(Upgrade, ANewerDatabaseIsRefusedUntouched) {
  FarmBox box;
  run_and_stop(box);
  sqlite::Database(box.database(), sqlite::Database::Mode::write).execute("PRAGMA user_version = 999");
  const auto newer = contents(box.database());
  const auto refused = run_pondwatch({"serve", "--config", box.config_file()});
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.err, HasSubstr("newer pondwatch"));
  EXPECT_TRUE(contents(box.database()) == newer);
}

TEST(SlowSyncs, AreSharedByManyReadings) {
  constexpr int backlog = 3000;  // Ten minutes at one sync each, which is far more than the test waits.
  FarmBox box;
  box.start(box.faulty_disk(200ms));
  box.send_numbered(1, backlog);
  box.send_oxygen("p2", 2);
  box.await_water_alarm("p2");
  box.settle();
  box.expect_stored(backlog);
}

TEST(PowerCut, TakesNothingAcknowledgedAndDoublesNoMeal) {
  FarmBox box;
  const auto disk = box.faulty_disk(20ms);
  box.start(disk);
  box.stock();
  box.schedule_meal();
  SensorStream stream([&](std::int64_t number) { box.send_numbered(number); });
  std::mt19937 dice(2);
  for (int cuts = 0; cuts < 5; ++cuts) {
    stream.await_more(100 + static_cast<int>(dice() % 100));
    if (cuts == 2) box.await_meal();
    box.cut_power();
    const auto promised = box.acknowledged();
    EXPECT_TRUE(std::ranges::includes(box.stored_numbers(), promised));
    EXPECT_GE(must(box.reader().meals("p1")).size(), box.doses().size());
    box.start(disk);
  }
  const auto last = stream.finish();
  box.settle();
  const auto confirmed = box.acknowledged();
  ASSERT_LT(std::ssize(confirmed), last) << "the cuts took nothing, so this proves nothing";

  for (auto seq = last; seq > 0; --seq) {
    if (!confirmed.contains(seq)) box.send_numbered(seq);  // As a driver does.
  }
  box.await_feeding_turn();
  box.settle();
  box.expect_stored(last);
  box.expect_one_dose();
}

TEST(Backup, MadeUnderLoadRestoresAFarmOnANewBox) {
  FarmBox box;
  run_and_stop(box);
  box.start();
  box.send_oxygen("p2", 2);
  const auto alarm = box.await_water_alarm("p2");
  box.await_meal();
  const std::string backup = box.folder / "backup.db";
  SensorStream stream([&](std::int64_t number) { box.send_numbered(100 + number); });
  stream.await_more(100);
  box.settle();
  const auto promised = box.acknowledged();
  ASSERT_EQ(run_pondwatch({"backup", backup, "--config", box.config_file()}).code, 0);
  const auto last = 100 + stream.finish();
  const Arguments restore{"restore", backup, "--config", box.config_file()};
  EXPECT_THAT(run_pondwatch(restore).err, HasSubstr("stop it first"));
  box.stop();

  std::filesystem::remove_all(box.data());
  ASSERT_EQ(run_pondwatch(restore).code, 0);
  EXPECT_TRUE(std::ranges::includes(box.stored_numbers(), promised));
  box.start();
  box.send_numbered(1, last);
  box.send_oxygen("p2", 2);
  box.await_feeding_turn();
  box.settle();
  box.expect_stored(last);
  box.expect_one_dose();
  EXPECT_THAT(must(box.reader().incidents("p2", {}, 10)),
              ::testing::ElementsAre(::testing::Field(&Alert::id, alarm.id)));
}

}  // namespace
}  // namespace pondwatch::test
