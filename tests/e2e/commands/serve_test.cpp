#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "proto/codec/messages.hpp"
#include "proto/system/clock.hpp"
#include "tests/e2e/commands/served_farm.hpp"

namespace pondwatch::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

}  // namespace

TEST_F(ServedFarm, AnAcknowledgedIncidentSurvivesARestartAndAWorseLevelNotifiesAgain) {
  start();
  send("telemetry", R"({"do_mg_l":3.5})");
  const auto id = alert_with("raised").id;
  EXPECT_EQ(command({"ack", "no-such-id"}).code, 2);
  EXPECT_EQ(command({"ack", id, "--by", "=cmd()"}).code, 0);
  restart();
  EXPECT_THAT(command({"status"}).out, AllOf(HasSubstr("is running"), HasSubstr(id), HasSubstr("=cmd()")));
  send("telemetry", R"({"do_mg_l":2})");
  const auto worse = alert_with("severe");
  EXPECT_EQ(worse.id, id);
  EXPECT_EQ(worse.event, AlertEvent::changed);
  EXPECT_FALSE(worse.acknowledged_by);
  EXPECT_THAT(command({"export", "alerts"}).out, HasSubstr(",'=cmd()"));
  EXPECT_EQ(command({"serve"}).code, 1);  // The data folder is taken.
}

TEST_F(ServedFarm, ReadingsWithoutATimeThatWaitedInTheBrokerPermitNoMeal) {
  start();
  daemon_->kill();
  // More than the broker sends before it confirms the subscriptions.
  for (int i = 0; i < 200; ++i) send("telemetry", fmt::format(R"({{"do_mg_l":{}}})", 6 + 0.001 * i));
  send("record", R"({"id":"s","type":"stocking","count":100000,"mean_weight_g":10})");
  configure({.pond_keys = fmt::format("meals = ['{}']", Zone().format(Clock().now().wall + 4s, "%T"))});
  restart();
  ASSERT_TRUE(heard_.wait_for("pondwatch/farm/p1/feed", "oxygen_unknown"));
  send("telemetry", R"({"do_mg_l":6.5})");
  EXPECT_TRUE(heard_.wait_for("pondwatch/farm/p1/feed", R"("do_mg_l":6.5)"));
}

TEST_F(ServedFarm, BadInputIsCountedAndGoodValuesBesideItAreKept) {
  start();
  for (const auto* payload : {"", "{", "[]", "nan", "\xff\xfe", R"({"do_mg_l":1e999})", R"({"do_mg_l":{"a":1}})"}) {
    send("telemetry", payload);
  }
  for (int i = 0; i < 50; ++i) heard_.publish("pondwatch/farm/nowhere/telemetry", R"({"do_mg_l":1})");
  send("record", R"({"id":"r1","type":"stocking","count":-5})");
  send("telemetry", R"({"temperature_c":85,"do_mg_l":6.25,"ph":"high"})");
  ASSERT_TRUE(eventually_prints({"export", "readings"}, ",p1,,6.25,,"));
  EXPECT_EQ(lines(command({"export", "readings"}).out).size(), 2U);
  EXPECT_TRUE(eventually_prints({"status"}, "50  unknown pond"));
  EXPECT_TRUE(heard_.wait_for("pondwatch/farm/p1/receipt", "refused"));
  EXPECT_THAT(command({"export", "alerts"}).out, AllOf(HasSubstr(",sensor,"), Not(HasSubstr(",water,"))));
  EXPECT_LT(lines(daemon_->err()).size(), 25U);
}

TEST_F(ServedFarm, ARetainedReadingIsNoSampleAndPermitsNoFeedUntilAHandReading) {
  send("telemetry", R"({"temperature_c":28,"do_mg_l":7})", true);
  start({.pond_keys = fmt::format("meals = [\"{}\"]", Zone().format(Clock().now().wall + 12s, "%T"))});
  const Arguments stocking{"record", "stocking",        "--pond", "p1",   "--count",
                           "100000", "--mean-weight-g", "10",     "--id", "s"};
  EXPECT_THAT(command(stocking).out, HasSubstr("accepted"));
  EXPECT_THAT(command(stocking).out, HasSubstr("duplicate"));
  const auto withheld = must(decode_feed_command(heard_.wait_for("pondwatch/farm/p1/feed").value().payload));
  EXPECT_EQ(withheld.amount_g, 0);
  EXPECT_EQ(lines(command({"export", "samples"}).out).size(), 1U);

  EXPECT_EQ(command({"record", "reading", "--pond", "p1", "--value", "do_mg_l=6"}).code, 0);
  ASSERT_TRUE(heard_.wait_for_count("pondwatch/farm/p1/feed", 2));
  const auto message = heard_.messages("pondwatch/farm/p1/feed").back();
  const auto released = must(decode_feed_command(message.payload));
  EXPECT_FALSE(message.retained);
  EXPECT_EQ(released.id, withheld.id);
  EXPECT_EQ(released.basis, "model");
  EXPECT_NEAR(released.amount_g, released.table_g, released.table_g / 4);
  EXPECT_THAT(command({"export", "meals"}).out, HasSubstr("unconfirmed"));
  send("feed/result", encode(FeedResult{released.id, FeedStatus::dispensed, released.amount_g}));
  EXPECT_TRUE(eventually_prints({"export", "meals"}, ",dispensed,"));
}

TEST_F(ServedFarm, AWrongDeviceClockStillAlarmsWhileABacklogOnlyFillsHistory) {
  start({.farm_keys = "language = \"zh\""});
  const auto old = sample_end(Clock().now().wall - 5h);
  for (const auto& [seconds, oxygen] : {std::pair{30, 2.0}, {10, 1.0}, {30, 2.0}}) {
    send("telemetry", encode(Reading{old + seconds * 1s, "a", {}, {}, {{std::nullopt, oxygen}}}));
  }
  send("telemetry", R"({"time":"1970-01-01T00:00:09Z","sensor":"b","do_mg_l":3.5})");
  const auto alert = alert_with("water");
  EXPECT_EQ(alert.level, Level::medium);
  EXPECT_THAT(alert.message, HasSubstr("溶解氧"));
  EXPECT_TRUE(eventually_prints({"export", "samples"}, rfc3339(old + 2min) + ",p1,,1.5,,,,,1,,,,,2,,,,0,2,"));
  EXPECT_THAT(command({"export", "readings"}).out, Not(HasSubstr("1970")));
}

TEST_F(ServedFarm, DevicesOfOtherFormatsAreReadOrListed) {
  start({.pond_keys = "salinity_ppt = 0",
         .extra = "[[sources]]\npond = \"p1\"\ntopic = \"tele/tank1/SENSOR\"\nformat = \"tasmota\"\n"});
  const std::string payload = R"({"DS18B20":{"Temperature":77},"EZO":{"DisolvedOxygen":7.25},"TempUnit":"F"})";
  heard_.publish("tele/tank1/SENSOR", payload);
  heard_.publish("tele/stranger/SENSOR", payload);
  EXPECT_TRUE(eventually_prints({"export", "readings"}, ",p1,25,6.589"));
  EXPECT_TRUE(eventually_prints({"status"}, "tele/stranger/SENSOR"));
  EXPECT_EQ(nlohmann::json::parse(command({"status", "--json"}).out).at("stored").at("readings"), 1);
}

TEST_F(ServedFarm, AHandReadingCanBeCorrectedAndWithdrawn) {
  start({.pond_keys = "oxygen_by = \"hand\""});
  EXPECT_THAT(command({"status"}).out, HasSubstr("not read yet"));
  const auto record = [&](Arguments arguments) {
    arguments.insert(arguments.begin(), "record");
    arguments.insert(arguments.end(), {"--pond", "p1", "--by", "Ana"});
    return command(arguments);
  };
  const auto taken = rfc3339(Clock().now().wall - 3h);
  EXPECT_THAT(record({"reading", "--value", "do_mg_l=0.52", "--id", "slip", "--time", taken}).out,
              HasSubstr("accepted slip"));
  EXPECT_EQ(alert_with("water").level, Level::severe);
  EXPECT_EQ(record({"reading", "--value", "do_mg_l=6.2", "--corrects", "slip"}).code, 0);
  EXPECT_EQ(alert_with("cleared").level, Level::none);

  // Hours old, and yet the last round due.
  const auto status = nlohmann::json::parse(command({"status", "--json"}).out);
  EXPECT_EQ(status.at("probes").at(0).at("value"), 6.2);
  EXPECT_EQ(status.at("probes").at(0).at("level"), "none");
  EXPECT_EQ(status.at("rounds").at(0).at("due"), rfc3339(parse_rfc3339(taken).value() + 16h));
  EXPECT_EQ(status.at("rounds").at(0).at("missed"), false);
  EXPECT_THAT(command({"export", "readings"}).out, AllOf(HasSubstr(",6.2,"), Not(HasSubstr(",0.52,"))));

  EXPECT_EQ(record({"retract", "--corrects", "slip"}).code, 0);
  EXPECT_EQ(lines(command({"export", "readings"}).out).size(), 1U);
  EXPECT_THAT(command({"export", "records"}).out, HasSubstr(",slip,reading,Ana,"));
  for (const auto* wrong : {"do_mg_l=520", "oxygen=5"}) EXPECT_EQ(record({"reading", "--value", wrong}).code, 2);
}

TEST_F(ServedFarm, TakesFeedingRecordsAndNeverGuessesAtACount) {
  start({.pond_keys = "meals = ['06:00']"});
  const auto record = [&](Arguments arguments) {
    arguments.insert(arguments.begin(), {"record", "--pond", "p1"});
    return command(arguments);
  };
  for (const auto* count : {"100.000", "100,000", "2.5"}) {
    const auto refused = record({"stocking", "--count", count, "--mean-weight-g", "10"});
    EXPECT_EQ(refused.code, 2);
    EXPECT_THAT(refused.err, HasSubstr("--count has to be a whole number"));
  }
  for (const auto& arguments : {Arguments{"stocking", "--count", "1e5", "--mean-weight-g", "10"},
                                Arguments{"population", "--count", "90000", "--method", "cast_net"},
                                Arguments{"cut", "--percent", "30", "--days", "2", "--note", "moult"},
                                Arguments{"cut", "--percent", "0"}, Arguments{"meal", "--feed-g", "4000", "--extra"}}) {
    EXPECT_THAT(record(arguments).out, testing::StartsWith("accepted")) << arguments[0];
  }
  EXPECT_THAT(record({"override", "--overrule-water"}).err, HasSubstr("can kill the stock"));
  EXPECT_THAT(command({"export", "meals"}).out, HasSubstr(",hand,,,,extra,,,4000,"));
}

TEST_F(ServedFarm, AnAnswerCanSayWhatWasSeenAndAShelvingCanBeEnded) {
  start();
  EXPECT_EQ(command({"record", "lab", "--pond", "p1", "--value", "DO=1.4"}).err, "");
  const auto alert = alert_with("severe");
  EXPECT_THAT(command({"ack", alert.id, "--level", "medium"}).err, HasSubstr("refused"));
  EXPECT_THAT(command({"ack", alert.id, "--value", "2.9"}).err, HasSubstr("refused"));
  EXPECT_EQ(command({"ack", alert.id, "--level", "severe", "--value", "1.4", "--shelve-min", "60", "--by", "Ana"}).code,
            0);
  EXPECT_THAT(command({"status"}).out, HasSubstr("shelved by Ana until"));
  const auto exported = lines(command({"export", "alerts"}).out);
  EXPECT_THAT(exported.front(),
              testing::EndsWith(",by,incident,cause,value,value_at,worst_value,worst_at,shelved_by,shelved_until"));
  EXPECT_THAT(exported.back(), AllOf(HasSubstr(fmt::format(",{},,1.4,", alert.incident)), HasSubstr("Z,Ana,20")));
  EXPECT_EQ(command({"ack", alert.id, "--shelve-min", "0"}).code, 0);
  EXPECT_THAT(command({"status"}).out, Not(HasSubstr("shelved")));
}

TEST_F(ServedFarm, SaysAtItsStartThatNobodyWillBeWoken) {
  start();
  EXPECT_THAT(daemon_->err(), HasSubstr("Nobody will be woken"));
}

TEST(Calls, MistakesExitWithTwoAndSayWhatIsWrong) {
  const TempFolder folder;
  const auto config = write_config(folder).string();
  const auto typo = folder.write("typo.toml", "[farm]\nid = \"f\"\n[htpp]\n").string();
  const std::vector<std::pair<Arguments, std::string>> mistakes{
      {{"check", "--config", typo}, R"(line 3: unknown key "htpp"; the nearest valid key is "http")"},
      {{"serve", "--config", "missing.toml"}, "missing.toml"},
      {{"export", "everything", "--config", config}, "samples"},
      {{"export", "samples", "--pond", "p2", "--config", config}, "\"p1\""},
      {{"record", "stocking", "--pond", "p1", "--count", "5", "--config", config}, "mean_weight_g"},
      {{"record", "mortality", "--pond", "p1", "--count", "5", "--feed-g", "1", "--config", config}, "feed_g"},
      {{"replay", config, "--species", "carp"}, ""},
      {{"frobnicate"}, "--help"}};
  for (const auto& [arguments, explanation] : mistakes) {
    const auto result = run_pondwatch(arguments);
    EXPECT_EQ(result.code, 2) << arguments[0];
    EXPECT_THAT(result.err, HasSubstr(explanation));
    EXPECT_EQ(result.out, "");
  }
  EXPECT_EQ(run_pondwatch({"check", "--config", config}).code, 0);
  EXPECT_THAT(run_pondwatch({"serve", "--help"}).out, HasSubstr("Examples"));
}

TEST_F(ServedFarm, CheckRefusesAWrongTopicOrKeyButTheDaemonRunsAndSaysSo) {
  folder_.write("key", "plain words\n");
  start({.extra = "[[notify.contacts]]\nname = 'Ana'\nntfy = 'http://127.0.0.1:1/pond.alarms'\n"
                  "[[notify.contacts]]\nname = 'office'\nwebhook = 'http://127.0.0.1:1/'\nsecret_file = 'key'\n"});
  const auto names_both = AllOf(HasSubstr("cannot be sent to Ana (the ntfy topic"), HasSubstr("has to hold whsec_"));
  EXPECT_THAT(daemon_->err(), names_both);
  EXPECT_THAT(command({"status"}).out, names_both);
  const auto checked = command({"check"});
  EXPECT_EQ(checked.code, 2);
  EXPECT_THAT(checked.err, names_both);
}

}  // namespace pondwatch::test
