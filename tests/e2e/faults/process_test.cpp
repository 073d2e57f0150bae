// Kills, broker loss, reloads and floods.
#include <gmock/gmock.h>

#include <csignal>
#include <random>

#include "proto/codec/messages.hpp"
#include "proto/system/clock.hpp"
#include "tests/e2e/faults/farm_box.hpp"

namespace pondwatch::test {
namespace {

TEST(Kills, TenLoseNoReadingStoreNoneTwiceAndRepeatNoMeal) {
  FarmBox box;
  box.start();
  box.stock();
  box.send_oxygen("p3", 2);
  const auto alarm = box.await_water_alarm("p3");
  box.schedule_meal();

  const auto first_stamp = Clock().now().wall - 1min;
  SensorStream stream([&](std::int64_t number) {
    box.send_numbered(number);
    Reading known_by_time{first_stamp + number * 1ms};
    known_by_time.values[Quantity::oxygen] = 7;
    box.client.publish("pondwatch/farm/p2/telemetry", encode(known_by_time));
  });
  std::mt19937 dice(1);
  for (int kills = 0; kills < 10; ++kills) {
    stream.await_more(1 + static_cast<int>(dice() % 100));
    if (kills == 6) box.await_meal();
    box.kill();
    box.start();
  }
  const auto last = stream.finish();
  box.await_feeding_turn();
  box.send_oxygen("p3", 2);
  box.settle();

  box.expect_stored(last);
  std::int64_t by_time = 0;
  must(box.reader().each_reading("p2", [&](const LoggedReading& /*logged*/) { ++by_time; }));
  EXPECT_EQ(by_time, last);
  EXPECT_EQ(std::ssize(box.acknowledged()), last);
  box.expect_one_dose();
  EXPECT_THAT(must(box.reader().incidents("p3", {}, 10)),
              ::testing::ElementsAre(::testing::Field(&Alert::id, alarm.id)));
}

TEST(Kills, AStopInTheMiddleOfABacklogLosesNothing) {
  FarmBox box;
  box.start();
  box.stop();
  box.send_numbered(1, 6000);
  box.launch();
  ASSERT_TRUE(wait_until([&] { return !box.acknowledged().empty(); }));
  box.stop();
  box.start();
  box.settle();
  box.expect_stored(6000);
}

TEST(BrokerLoss, WithItsSessionStoreTheQueueArrives) {
  FarmBox box({.persistence = true});
  box.start();
  box.stop();
  box.send_numbered(1, 200);
  box.broker.stop();
  box.launch();
  ASSERT_TRUE(box.daemon->wait_for_output("cannot connect to the broker"));
  box.broker.restart();
  box.send_oxygen("p2", 2);
  // The test's own client may be back too late to hear the alarm.
  ASSERT_TRUE(wait_until([&] { return !must(box.reader().incidents("p2", {}, 1)).empty(); }));
  ASSERT_TRUE(box.client.client().wait_ready(patience));
  box.settle();
  box.expect_stored(200);
}

TEST(BrokerLoss, WithoutItsSessionStoreTheDaemonIsNotLeftDeaf) {
  FarmBox box;
  box.start();
  box.send_numbered(1, 100);
  box.settle();
  box.broker.kill();
  box.client.clear();
  box.broker.restart();
  ASSERT_TRUE(box.client.wait_for("pondwatch/farm/status", "true"));
  ASSERT_TRUE(box.client.client().wait_ready(patience));
  box.send_numbered(51, 200);
  box.send_oxygen("p2", 2);
  box.await_water_alarm("p2");
  box.settle();
  box.expect_stored(200);
}

TEST(Reload, UnderLoadLosesNoReadingAndRepeatsNoMeal) {
  FarmBox box;
  box.start();
  box.stock();
  box.schedule_meal();
  SensorStream stream([&](std::int64_t number) { box.send_numbered(number); });
  for (int added = 1; added <= 5; ++added) {
    stream.await_more(40);
    const auto pond = fmt::format("new{}", added);
    box.config.ponds.push_back(pond);
    box.save_config();
    const auto logged = box.daemon->err().size();
    box.daemon->signal(SIGHUP);
    ASSERT_TRUE(wait_until([&] { return box.daemon->err().find("config is in use", logged) != std::string::npos; }));
    box.send_oxygen(pond, 2);
    box.await_water_alarm(pond);
    box.await_meal();
  }
  const auto last = stream.finish();
  box.settle();
  box.expect_stored(last);
  box.expect_one_dose();
}

TEST(Reload, ABadConfigLeavesTheOldOneRunning) {
  FarmBox box;
  box.start();
  box.folder.write("farm.toml", contents(box.config_file()) + "[storage]\nraw_dais = 3\n");
  box.daemon->signal(SIGHUP);
  EXPECT_THAT(box.await_system_alert("config").message, ::testing::HasSubstr("raw_days"));
  box.send_oxygen("p2", 2);
  box.await_water_alarm("p2");

  box.save_config();
  box.daemon->signal(SIGHUP);
  box.await_system_alert("config", AlertEvent::cleared);
}

TEST(Reload, WaitsForAnImportToEnd) {
  FarmBox box;
  box.start();
  box.settle();
  const auto importer = store::open_for_writing(box.database());
  std::optional<sqlite::Transaction> lock(*importer);
  box.config.ponds.emplace_back("new");
  box.save_config();
  box.daemon->signal(SIGHUP);
  EXPECT_EQ(box.send_record("p1", R"("type":"lab","values":{"secchi_cm":30})").verdict, Verdict::unsaved);
  lock.reset();
  ASSERT_TRUE(box.daemon->wait_for_output("config is in use"));
  box.send_oxygen("new", 2);
  box.await_water_alarm("new");
}

TEST(Dashboard, AccountsThatCannotBeReadAreAnAlert) {
  FarmBox box;
  box.start();
  box.folder.write("data/accounts.json", "{");
  EXPECT_THAT(box.await_system_alert("dashboard").message, ::testing::HasSubstr("accounts.json"));
  EXPECT_EQ(run_pondwatch({"check", "--config", box.config_file()}).code, 2);
  std::filesystem::remove(box.data() / "accounts.json");
  box.await_system_alert("dashboard", AlertEvent::cleared);
}

TEST(Flood, IsLimitedAndReportedWhileAnotherPondsAlarmArrives) {
  constexpr int flood = 35000;
  FarmBox box;
  box.start();
  for (int sent = 0; sent < flood; ++sent) {
    ASSERT_TRUE(box.client.client().publish({"pondwatch/farm/p1/telemetry", R"({"sensor":"stuck","do_mg_l":7})"}));
    if (sent == flood / 2) box.send_oxygen("p2", 2);
  }
  box.await_water_alarm("p2");
  const auto report = box.await_system_alert("flood");
  EXPECT_EQ(report.pond, "p1");
  EXPECT_THAT(report.message, ::testing::HasSubstr("stuck"));

  box.client.publish("pondwatch/farm/p1/telemetry", R"({"sensor":"stuck","do_mg_l":2})");
  box.await_water_alarm("p1");
  box.settle();
  EXPECT_THAT(must(box.reader().holdings()).readings, ::testing::AllOf(::testing::Gt(10000), ::testing::Lt(flood)));
}

}  // namespace
}  // namespace pondwatch::test
