#include <csignal>

#include "tests/e2e/commands/served_farm.hpp"
#include "tests/support/extreme_messages.hpp"

namespace pondwatch::test {
namespace {

using testing::HasSubstr;

class PastLimits : public ServedFarm {
 protected:
  static std::string deep_key(int parts) {
    std::string key;
    for (int part = 1; part < parts; ++part) key += "a.";
    return key + "a = 1\n";
  }

  void expect_refusal(const Arguments& arguments, const std::string& words) {
    const auto result = command(arguments);
    EXPECT_THAT(result.code, testing::AnyOf(1, 2));
    EXPECT_THAT(result.err, HasSubstr(words));
  }
};

TEST_F(PastLimits, ADeepKeyIsRefusedByCheckAndOnAReloadAndAlarmsGoOn) {
  start();
  configure({.extra = deep_key(100'000)});
  expect_refusal({"check"}, "at most 16 dotted parts");
  daemon_->signal(SIGHUP);
  ASSERT_TRUE(daemon_->wait_for_output("at most 16 dotted parts"));
  send("telemetry", R"({"do_mg_l":1.5})");
  EXPECT_EQ(alert_with(R"("kind":"water")").level, Level::severe);
}

TEST_F(PastLimits, ADeepKeyInAProbesProfileIsRefused) {
  folder_.write("deep.toml", deep_key(30'000));
  configure({.extra = "[[probes]]\npond = 'p1'\nmodel = 'deep.toml'\nport = 'tcp://127.0.0.1:1'\n"});
  expect_refusal({"check"}, "deep.toml: line 1: a key may have at most 16 dotted parts");
}

TEST_F(PastLimits, TheLargestLabRecordOutlastsARestart) {
  start();
  send("record", lab_record_of(65'527));
  ASSERT_TRUE(heard_.wait_for("pondwatch/farm/p1/receipt", "accepted"));
  restart();
  send("record", lab_record_of(65'527));
  EXPECT_TRUE(heard_.wait_for("pondwatch/farm/p1/receipt", "duplicate"));
  EXPECT_THAT(command({"export", "records"}).out, HasSubstr("large"));
}

TEST_F(PastLimits, ADeepOrCostlyFileOfAccountsIsRefusedAndOneOfSessionsIgnored) {
  const auto deep = [](std::string_view key) {
    return fmt::format(R"({{"version":1,"{}":{}{}}})", key, std::string(400'000, '['), std::string(400'000, ']'));
  };
  folder_.write("data/sessions.json", deep("sessions"));
  start();
  EXPECT_EQ(daemon_->stop(), 0);
  folder_.write("data/accounts.json", deep("accounts"));
  expect_refusal({"user", "list"}, "limit of 16 levels");
  for (const auto* cost : {"m=4000000,t=5", "m=7168,t=4000000"}) {
    folder_.write("data/accounts.json", fmt::format(R"({{"version":1,"accounts":{{"ana":{{"role":"operator",)"
                                                    R"("password_hash":"$argon2id$v=19${},p=1$c2FsdA$aGFzaA"}}}}}})",
                                                    cost));
    expect_refusal({"user", "list"}, "limit of 64 MiB and 16 passes");
  }
}

TEST_F(PastLimits, ControlCharactersInANameAreEscapedInJsonAndTheLog) {
  start({.extra = "[[notify.contacts]]\nname = 'watch'\nntfy = 'http://127.0.0.1:9/a'\n"
                  R"(token_file = "a\u009b2J\u202eb")"});
  EXPECT_TRUE(eventually_prints({"status", "--json"}, R"(a\u009b2J\u202eb)"));
  EXPECT_TRUE(daemon_->wait_for_output(R"(a\u009b2J\u202eb)"));
  EXPECT_THAT(command({"status", "--json"}).out + daemon_->err(), testing::Not(HasSubstr("\xc2\x9b")));
}

}  // namespace
}  // namespace pondwatch::test
