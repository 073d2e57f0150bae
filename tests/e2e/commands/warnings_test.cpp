// What `check` and `status` say with no daemon running.
#include <gmock/gmock.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "service/store/changes.hpp"
#include "service/store/schema.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class IdleFarm : public testing::Test {
 protected:
  static std::string contact(std::string_view name, std::string_view token_file) {
    return fmt::format("[[notify.contacts]]\nname = \"{}\"\nntfy = \"http://127.0.0.1:1/a\"\ntoken_file = \"{}\"\n",
                       name, token_file);
  }

  Finished call(Arguments arguments) const {
    arguments.insert(arguments.end(), {"--config", folder_ / "farm.toml"});
    auto command = launcher_;
    for (const auto& word : pondwatch_command(arguments)) command.push_back(word);
    auto finished = run(command);
    EXPECT_EQ(finished.code, 0) << finished.err;
    return finished;
  }

  void expect_both_to_say(const testing::Matcher<std::string>& words) const {
    EXPECT_THAT(call({"check"}).err, words);
    EXPECT_THAT(call({"status"}).out, words);
    EXPECT_THAT(reach().at("warnings").dump(), words);
  }

  [[nodiscard]] nlohmann::json reach() const {
    return nlohmann::json::parse(call({"status", "--json"}).out).at("reach");
  }

  TempFolder folder_;
  Arguments launcher_;
};

TEST_F(IdleFarm, WakesNobodyWithoutAUsableContact) {
  write_config(folder_);
  expect_both_to_say(AllOf(HasSubstr("Nobody will be woken"), HasSubstr("no contacts")));
  EXPECT_EQ(reach().at("nobody"), true);

  folder_.write("empty", "");
  write_config(folder_, {.extra = contact("Ana", "missing") + contact("Ben", "empty")});
  expect_both_to_say(AllOf(HasSubstr("Nobody will be woken"), HasSubstr("missing"), HasSubstr("is empty")));
  EXPECT_EQ(reach().at("unusable").size(), 2U);

  folder_.write("missing", "tk_1");
  expect_both_to_say(AllOf(HasSubstr("cannot be sent to Ben"), Not(HasSubstr("Nobody"))));
  EXPECT_EQ(reach().at("nobody"), false);

  folder_.write("empty", "tk_2");
  folder_.write("farm.toml", contents(folder_ / "farm.toml") + "[backup]\ndaily = false\n");
  EXPECT_EQ(call({"check"}).err, "");
}

TEST_F(IdleFarm, ASecretThatThisUserMayNotReadIsOnlyUnchecked) {
  write_config(folder_, {.extra = contact("Ana", "token")});
  std::filesystem::permissions(folder_.write("token", "tk_1"), std::filesystem::perms::none);
  if (::geteuid() == 0) launcher_ = {"setpriv", "--bounding-set", "-dac_override,-dac_read_search"};
  expect_both_to_say(AllOf(HasSubstr("Ana could not be checked"), Not(HasSubstr("Nobody"))));
  EXPECT_EQ(reach().at("nobody"), false);

  // The daemon's own user knows for sure.
  must(make_folder(folder_ / "data"));
  expect_both_to_say(HasSubstr("Nobody will be woken"));
}

TEST_F(IdleFarm, APondReadByHandNeedsRoundsAndNoOxygenProbe) {
  const std::string by_hand = "oxygen_by = \"hand\"\n";
  write_config(folder_, {.pond_keys = by_hand});
  EXPECT_THAT(call({"check"}).err, HasSubstr("every 16 hours"));

  const auto warnings_with = [&](const std::string& device) {
    write_config(folder_, {.pond_keys = by_hand + "rounds = [\"05:30\"]", .extra = device});
    return call({"check"}).err;
  };
  const std::string source = "[[sources]]\npond = \"p1\"\ntopic = \"tele/a/SENSOR\"\nformat = \"tasmota\"\n";
  EXPECT_THAT(warnings_with(source), HasSubstr("has the source tele/a/SENSOR"));
  EXPECT_THAT(warnings_with(source + "ignore = [\"do_mg_l\"]\n"), Not(HasSubstr("by hand")));
  EXPECT_THAT(warnings_with("[[probes]]\npond = \"p1\"\nmodel = \"renke-rs-ldo\"\nport = \"/dev/null\"\naddress = 1\n"),
              HasSubstr("has the oxygen probe"));
  EXPECT_THAT(warnings_with("[[probes]]\npond = \"p1\"\nmodel = \"ds18b20\"\n"), Not(HasSubstr("by hand")));
}

TEST_F(IdleFarm, CheckAsksForASalinityWhereOxygenNeedsOne) {
  const auto warnings_with = [&](const std::string& pond_keys, const std::string& devices) {
    write_config(folder_, {.pond_keys = pond_keys, .extra = devices});
    return call({"check"}).err;
  };
  const std::string source = "[[sources]]\npond = 'p1'\ntopic = 'a'\n";
  const std::string tasmota = source + "format = 'tasmota'\n";
  const auto asks = HasSubstr("p1 has no salinity_ppt, so its oxygen is worked out for 40 ppt");
  EXPECT_THAT(warnings_with("", tasmota), asks);
  EXPECT_THAT(warnings_with("", "[[probes]]\npond = 'p1'\nmodel = 'ezo-do'\nport = '/dev/null'\n"), asks);
  EXPECT_THAT(warnings_with("", tasmota + "compensated_for = {salinity = true}\n"), Not(HasSubstr("salinity")));
  EXPECT_THAT(warnings_with("salinity_ppt = 20", tasmota), Not(HasSubstr("salinity")));
  EXPECT_THAT(warnings_with("salinity_ppt = 20", source + "format = 'ttn'\n"), HasSubstr("compensated_for"));
}

TEST_F(IdleFarm, StatusHasALineForEachIncidentAndNamesAMissedRound) {
  write_config(folder_, {.pond_keys = "oxygen_by = \"hand\""});
  const auto then = parse_rfc3339("2020-03-01T04:00:00Z").value();
  const auto alert = [&](const std::string& id, AlertKind kind, Time since) {
    return Alert{.id = id,
                 .pond = "p1",
                 .subject = {kind, Quantity::oxygen},
                 .time = since,
                 .since = since,
                 .level = Level::severe,
                 .incident = "the-warning"};
  };
  store::Changes changes{
      {alert("the-warning", AlertKind::forecast, then), alert("the-alarm", AlertKind::water, then + 1h)}};
  changes.remember({{"p1", "hand", Quantity::oxygen, 7.5, then + 2h}});
  must(make_folder(folder_ / "data"));
  changes.write(*store::open_for_writing(store::database_path(folder_ / "data")));

  const auto status = call({"status"}).out;
  EXPECT_THAT(status, testing::ContainsRegex("the-alarm +severe +2020-03-01 04:00"));
  EXPECT_THAT(status, AllOf(Not(HasSubstr("the-warning")), HasSubstr("2020-03-01 22:00, MISSED")));
  EXPECT_THAT(status, testing::ContainsRegex("7.5 mg/L +unknown"));
}

}  // namespace
}  // namespace pondwatch::test
