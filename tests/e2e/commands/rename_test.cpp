#include <csignal>
#include <nlohmann/json.hpp>

#include "drivers/feeder/dose_log.hpp"
#include "drivers/runner/spool.hpp"
#include "proto/system/clock.hpp"
#include "service/notify/notice_file.hpp"
#include "service/store/changes.hpp"
#include "service/store/import.hpp"
#include "service/store/journal.hpp"
#include "service/store/reader.hpp"
#include "tests/e2e/commands/served_farm.hpp"

namespace pondwatch::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class RenamedPond : public ServedFarm {
 protected:
  void stock(const std::string& pond, const std::string& id) {
    ASSERT_EQ(
        command({"record", "stocking", "--pond", pond, "--count", "100000", "--mean-weight-g", "10", "--id", id}).code,
        0);
  }

  // A record's receipt shows that all before it has been handled and stored.
  std::string catch_up(const std::string& pond) {
    return command({"record", "mortality", "--pond", pond, "--count", "1"}).out;
  }

  void send_oxygen(const std::string& pond, int seq, double oxygen) {
    heard_.publish(fmt::format("pondwatch/farm/{}/telemetry", pond),
                   fmt::format(R"({{"sensor":"s","boot":"b","seq":{},"temperature_c":28,"do_mg_l":{}}})", seq, oxygen));
  }

  std::string everything_stored() {
    std::string text;
    for (const auto* table : {"readings", "samples", "alerts", "meals", "records"})
      text += command({"export", table}).out;
    return text;
  }

  void expect_refusal(std::string_view reason) {
    const auto before = everything_stored();
    const auto refused = command({"rename", "p1", "P1"});
    EXPECT_EQ(refused.code, 2);
    EXPECT_THAT(refused.err, HasSubstr(reason));
    EXPECT_EQ(everything_stored(), before);
  }

  void store_changes(const store::Changes& changes) {
    must(make_folder(data_));
    changes.write(*store::open_for_writing(store::database_path(data_)));
  }

  Path data_ = folder_ / "data";
  Time now_ = std::chrono::floor<std::chrono::seconds>(Clock().now().wall);
};

TEST_F(RenamedPond, AReloadIsRefusedAndTheRenameKeepsTheAlarmAndTheCrop) {
  start();
  stock("p1", "s1");
  send_oxygen("p1", 1, 2.0);
  const auto alarm = alert_with("severe");

  configure({.ponds = {"P1"}});
  daemon_->signal(SIGHUP);
  EXPECT_TRUE(heard_.wait_for("pondwatch/farm/_farm/alert", "pondwatch rename p1"));
  send_oxygen("p1", 2, 1.9);
  send("record", R"({"id":"m","type":"mortality","count":1})");
  EXPECT_TRUE(heard_.wait_for("pondwatch/farm/p1/receipt", "99,999"));
  EXPECT_THAT(heard_.messages("pondwatch/farm/siren").back().payload, HasSubstr("p1"));
  EXPECT_THAT(command({"rename", "p1", "P1"}).err, HasSubstr("the daemon is running"));
  ASSERT_EQ(daemon_->stop(), 0);
  for (const auto& message : heard_.messages("pondwatch/farm/p1/alert"))
    EXPECT_THAT(message.payload, Not(HasSubstr("cleared")));

  ASSERT_EQ(command({"rename", "p1", "P1"}).code, 0);
  EXPECT_THAT(everything_stored(), AllOf(Not(HasSubstr(",p1,")), HasSubstr(",P1,28,1.9,")));
  EXPECT_THAT(command({"rename", "p1", "P1"}).err, HasSubstr("nothing is stored"));
  restart();
  EXPECT_THAT(catch_up("P1"), HasSubstr("99,998"));
  EXPECT_TRUE(heard_.wait_for("pondwatch/farm/siren", "P1"));
  EXPECT_EQ(command({"ack", alarm.id}).code, 0);
  EXPECT_TRUE(heard_.wait_for("pondwatch/farm/P1/alert", alarm.id));
  EXPECT_THAT(command({"export", "alerts"}).out, Not(HasSubstr("missing_pond")));
}

TEST_F(RenamedPond, AfterARunUnderTheNewIdTheTwoAreMergedAndTheFarmsAlertEnds) {
  start();
  stock("p1", "s1");
  send_oxygen("p1", 1, 6.5);
  catch_up("p1");
  ASSERT_EQ(daemon_->stop(), 0);

  start({.ponds = {"P1"}});
  const auto missing =
      must(decode_alert(heard_.wait_for("pondwatch/farm/_farm/alert", "missing_pond:p1").value().payload));
  EXPECT_EQ(missing.level, Level::severe);
  send_oxygen("P1", 2, 6.75);
  stock("P1", "stand-in");
  ASSERT_EQ(daemon_->stop(), 0);
  expect_refusal("record retract --pond P1 --corrects stand-in");
  restart();
  ASSERT_EQ(command({"record", "retract", "--pond", "P1", "--corrects", "stand-in"}).code, 0);
  ASSERT_EQ(daemon_->stop(), 0);

  ASSERT_EQ(command({"rename", "p1", "P1"}).code, 0);
  const auto reader = must(store::Reader::open(data_));
  const auto hours = must(reader.series("P1", {now_ - 2h, now_ + 2h}, 1h));
  store::Sample whole;
  for (const auto& hour : hours) whole.add(hour);
  EXPECT_EQ(whole.of[Quantity::oxygen].count, 2);
  EXPECT_EQ(whole.of[Quantity::oxygen].mean(), 6.625);
  EXPECT_THAT(command({"status"}).out, AllOf(HasSubstr("6.75"), Not(HasSubstr("6.5 ")), HasSubstr("No open alerts")));

  restart();
  const auto ended = must(decode_alert(heard_.wait_for("pondwatch/farm/_farm/alert", missing.id).value().payload));
  EXPECT_EQ(ended.event, AlertEvent::cleared);
  send_oxygen("P1", 3, 6.5);
  EXPECT_THAT(catch_up("P1"), HasSubstr("99,998"));
  EXPECT_TRUE(heard_.wait_for("pondwatch/farm/P1/telemetry/ack", "[[1,3]]"));
  EXPECT_THAT(command({"status"}).out, HasSubstr("No open alerts"));
}

TEST_F(RenamedPond, AMealThatIsStillOpenIsNotOrderedAgain) {
  start();
  stock("p1", "s1");
  send_oxygen("p1", 1, 6.5);
  catch_up("p1");
  const auto meals = fmt::format("meals = [\"{}\"]", Zone().format(Clock().now().wall + 1s, "%T"));
  configure({.pond_keys = meals});
  daemon_->signal(SIGHUP);
  const auto meal = must(decode_feed_command(heard_.wait_for("pondwatch/farm/p1/feed").value().payload));
  ASSERT_GT(meal.amount_g, 0);
  ASSERT_EQ(daemon_->stop(), 0);
  // As if the broker's confirmation had been lost.
  store_changes({.outgoing = {{900, "pondwatch/farm/p1/feed", encode(meal), meal.expires}}});

  configure({.ponds = {"P1"}, .pond_keys = meals});
  ASSERT_EQ(command({"rename", "p1", "P1"}).code, 0);
  restart();
  send_oxygen("P1", 2, 6.5);
  // Meals wait a second for the broker's queue, and a second pond's shows that the wait is over.
  const std::string later = "[[ponds]]\nid = \"p2\"\nspecies = \"whiteleg_shrimp\"\n";
  configure({.ponds = {"P1"}, .pond_keys = meals, .extra = later});
  daemon_->signal(SIGHUP);
  ASSERT_TRUE(daemon_->wait_for_output("the new config is in use"));
  stock("p2", "s2");
  configure({.ponds = {"P1"},
             .pond_keys = meals,
             .extra = later + fmt::format("meals = [\"{}\"]\n", Zone().format(Clock().now().wall + 1s, "%T"))});
  daemon_->signal(SIGHUP);
  ASSERT_TRUE(heard_.wait_for("pondwatch/farm/p2/feed"));
  catch_up("P1");
  EXPECT_THAT(heard_.messages("pondwatch/farm/P1/feed"), IsEmpty());
  EXPECT_THAT(heard_.messages("pondwatch/farm/p1/feed"), IsEmpty());
  EXPECT_THAT(command({"export", "meals"}).out, HasSubstr(",P1,P1" + meal.id.substr(2)));
}

TEST_F(RenamedPond, TheOtherServicesFilesAndUnsentMessagesFollow) {
  configure({.ponds = {"P1", "p2"}});
  const Alert alert{.id = "a", .pond = "p1", .time = now_, .since = now_, .level = Level::severe, .incident = "a"};
  store_changes({.alerts = {alert}, .outgoing = {{1, "pondwatch/farm/p1/alert", encode(alert)}}});
  notify::Memory memory;
  memory.incidents["a"].alert = memory.notices[{"Ana", "a"}].alert = alert;
  memory.mailboxes["Ana"];
  ASSERT_TRUE(notify::NoticeFile(data_ / "outbox.db").save(memory, {now_}));
  must(save_dose_log(data_ / "feeder/p1.ids", {now_ - 2h, now_ - 1h, {{"p1-20270301-060000", now_ - 1h, 500}}}));
  must(save_dose_log(data_ / "feeder/P1.ids", {now_, now_, {{"P1-20270301-070000", now_, 600}}}));
  {
    auto spool = must(Spool::open(data_ / "spool", 1 << 20));
    for (const auto& [pond, seq] : {std::pair{"p1", 1}, {"p1", 2}, {"p2", 1}}) {
      must(spool.add(SpooledReading::from(pond, {now_, "s", "b", seq, {{28.0}}})));
    }
    spool.confirm({"p1", "s", "b"}, {{1, 1}});
    EXPECT_THAT(command({"rename", "p1", "P1"}).err, HasSubstr("pondwatch-drivers is running"));
  }
  ASSERT_EQ(command({"rename", "p1", "P1"}).code, 0);

  const auto unsent = must(must(store::Reader::open(data_)).outbox()).at(0);
  EXPECT_EQ(unsent.topic, "pondwatch/farm/P1/alert");
  EXPECT_EQ(must(decode_alert(unsent.payload)).pond, "P1");
  memory = notify::NoticeFile(data_ / "outbox.db").load({now_});
  EXPECT_EQ(memory.incidents.at("a").alert.pond, "P1");
  EXPECT_EQ(memory.notices.begin()->second.alert.pond, "P1");
  EXPECT_EQ(must(load_dose_log(data_ / "feeder/P1.ids", now_)),
            (DoseHistory{now_, now_, {{"P1-20270301-060000", now_ - 1h, 500}, {"P1-20270301-070000", now_, 600}}}));
  EXPECT_FALSE(std::filesystem::exists(data_ / "feeder/p1.ids"));
  const auto batch = must(Spool::open(data_ / "spool", 1 << 20)).next_batch(0, [](const auto&, auto) { return true; });
  std::vector<std::string> spooled;
  for (const auto& reading : batch.value().readings)
    spooled.push_back(fmt::format("{} {}", reading.stream.pond, reading.seq));
  EXPECT_THAT(spooled, testing::ElementsAre("P1 2", "p2 1"));
}

TEST_F(RenamedPond, IsRefusedWhileAnythingIsInDoubt) {
  configure({.ponds = {"p1", "P1"}});
  EXPECT_THAT(command({"rename", "p1", "P1"}).err, HasSubstr("change the id there first"));
  configure({.ponds = {"P1"}});
  EXPECT_THAT(command({"rename", "p1", "P2"}).err, HasSubstr("change the id there first"));

  const FeedCommand meal{.id = "p1-20270301-060000", .time = now_, .expires = now_ + 15min, .amount_g = 500};
  auto twin = meal;
  twin.id = "P1-20270301-060000";
  store_changes({.meals = {{"p1", meal}, {"P1", twin}}});
  expect_refusal("both have a meal");

  std::vector<TimedValues> rows;
  for (int minute = 0; minute < 30; ++minute) rows.push_back({now_ - 1h + minute * 1min, {{28.0}}});
  for (const auto* pond : {"p1", "P1"}) must(store::import_history(data_, {pond}, rows, now_));
  expect_refusal("look like two ponds");

  ASSERT_TRUE(
      store::Journal(data_ / "journal").append({1, now_, false, "pondwatch/farm/p1/telemetry", R"({"do_mg_l":1})"}));
  expect_refusal("only in its journal");
}

}  // namespace
}  // namespace pondwatch::test
