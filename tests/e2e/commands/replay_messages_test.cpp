#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ReplayedMessages : public testing::Test {
 protected:
  static std::string at(std::string_view time) { return fmt::format(R"({{"time":"2026-03-01T{}Z"}})", time) + '\n'; }
  static std::string at(std::string_view time, std::string_view topic, std::string_view payload) {
    return fmt::format(R"({{"time":"2026-03-01T{}Z","topic":"{}","payload":{}}})", time, topic, payload) + '\n';
  }
  static std::string oxygen_at(std::string_view time, std::string_view value) {
    return at(time, "pondwatch/farm/p1/telemetry", fmt::format(R"({{"do_mg_l":{}}})", value));
  }

  std::string config(const std::string& extra = "") const {
    return write_config(folder_,
                        {.extra = extra + "[[notify.contacts]]\nname = 'watch'\nntfy = 'http://127.0.0.1:9/a'\n"
                                          "[[notify.contacts]]\nname = 'owner'\nntfy = 'http://127.0.0.1:9/b'\n"});
  }
  Finished replay(const std::string& text, const std::string& extra = "") const {
    return run_pondwatch({"replay", "--messages", folder_.write("night.jsonl", text), "--config", config(extra)});
  }

  // Such as "21:00:05 watch 5".
  static std::vector<std::string> woken(const Finished& result) {
    EXPECT_EQ(result.code, 0) << result.err;
    std::vector<std::string> calls;
    for (const auto& text : lines(result.out)) {
      const auto line = nlohmann::json::parse(text);
      if (!line.contains("contact")) continue;
      calls.push_back(fmt::format("{} {} {}", line.at("time").get<std::string>().substr(11, 8),
                                  line.at("contact").get<std::string>(), line.at("priority").dump()));
    }
    return calls;
  }

  TempFolder folder_;
};

TEST_F(ReplayedMessages, ShowWhoIsWokenAndLeaveNothingOnDisk) {
  const auto result = replay(oxygen_at("21:00:00", "2.4") + at("21:16:00"));
  EXPECT_THAT(woken(result), ElementsAre("21:00:05 watch 5", "21:05:05 watch 5", "21:10:05 watch 5", "21:15:05 watch 5",
                                         "21:15:05 owner 5"));
  EXPECT_THAT(result.out, HasSubstr(R"({"topic":"pondwatch/farm/siren","payload":{"on":true,"ponds":["p1"]}})"));
  EXPECT_TRUE(result.out.ends_with(at("21:16:00")));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "data"));
}

TEST_F(ReplayedMessages, AreAnsweredInStep) {
  const auto pipe = folder_ / "pipe";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  Descriptor input(::open(pipe.c_str(), O_RDWR | O_CLOEXEC));
  const Process replaying(
      {"sh", "-c", R"(exec "$0" replay --messages - --config "$1" < "$2")", pondwatch_path(), config(), pipe});
  ASSERT_TRUE(write_all(input, oxygen_at("21:00:00", "2.4") + at("21:00:10")));
  ASSERT_TRUE(replaying.wait_for_output(at("21:00:10")));
  const auto printed = lines(replaying.out());
  const auto alarm = std::ranges::find_if(printed, [](const auto& line) { return line.find("/alert\"") != line.npos; });
  ASSERT_NE(alarm, printed.end());

  const auto ack = nlohmann::json{{"id", nlohmann::json::parse(*alarm)["payload"]["id"]}, {"by", "ana"}};
  ASSERT_TRUE(write_all(input, at("21:01:00", "pondwatch/farm/p1/alert/ack", ack.dump()) + at("21:08:00")));
  ASSERT_TRUE(replaying.wait_for_output(at("21:08:00")));
  input = Descriptor();
  const int code = replaying.wait().value();
  EXPECT_THAT(woken({code, replaying.out()}), ElementsAre("21:00:05 watch 5", "21:01:05 watch 2"));
}

TEST_F(ReplayedMessages, ARecordedAcknowledgementFindsItsAlertWheneverThatIsRaised) {
  const std::string live_alert =
      R"({"id":"p1-2603012041-9f2c1-17","pond":"p1","time":"2026-03-01T20:41:00Z","since":"2026-03-01T20:41:00Z",)"
      R"("kind":"water","quantity":"do_mg_l","event":"raised","level":"medium","worst":"medium","message":"Low."})";
  const auto rest = oxygen_at("21:00:00", "2.4") +
                    at("21:01:00", "pondwatch/farm/p1/alert/ack", R"({"id":"p1-2603012041-9f2c1-17","by":"ana"})") +
                    at("21:06:00");
  EXPECT_THAT(woken(replay(at("20:41:00", "pondwatch/farm/p1/alert", live_alert) + rest)),
              ElementsAre("21:00:05 watch 5", "21:01:05 watch 2"));
  EXPECT_THAT(woken(replay(rest)), ElementsAre("21:00:05 watch 5", "21:05:05 watch 5")) << "it is not guessed at";

  auto over = nlohmann::json::parse(live_alert);
  over.update({{"event", "cleared"}, {"level", "none"}, {"time", "2026-03-01T20:50:00Z"}});
  EXPECT_THAT(woken(replay(at("20:50:00", "pondwatch/farm/p1/alert", over.dump()) + rest)),
              ElementsAre("21:00:05 watch 5", "21:05:05 watch 5"))
      << "one for an incident that was over does not silence the next";
}

TEST_F(ReplayedMessages, OfAnotherFarmDoNotPassForAQuietNight) {
  EXPECT_THAT(replay(at("21:00:00", "pondwatch/other/p1/telemetry", R"({"do_mg_l":1})")).err,
              HasSubstr("messages for the farm \"other\" are ignored"));
}

TEST_F(ReplayedMessages, ComeFromSourcesTooAsJsonOrAsText) {
  const std::string source = "[[sources]]\npond = 'p1'\ntopic = 'tank/do_mg_l'\nformat = 'json'\n";
  for (const auto* payload : {"2.4", R"("2.4")"}) {
    EXPECT_THAT(replay(at("21:00:00", "tank/do_mg_l", payload), source).out, HasSubstr("oxygen is 2.4 mg/L"));
  }
}

TEST_F(ReplayedMessages, UseTheConfigsModels) {
  const auto result = replay(oxygen_at("21:00:00", "6") + at("21:02:00"), "[models]\nalert = 'missing.json'\n");
  EXPECT_THAT(result.out, testing::AllOf(HasSubstr(R"("cause":"alert_model")"), HasSubstr(R"("horizon_min":60)")));
}

TEST_F(ReplayedMessages, ABadPayloadIsTheDaemonsToRefuse) {
  const auto deep = std::string(100'000, '[') + std::string(100'000, ']');
  for (const std::string& payload : {std::string(R"("not json")"), std::string("{oops}"), std::string("null"), deep}) {
    const auto result = replay(at("21:00:00", "pondwatch/farm/p1/telemetry", payload) + oxygen_at("21:01:00", "2.4"));
    EXPECT_EQ(result.code, 0) << result.err;
    EXPECT_THAT(result.out, testing::AllOf(HasSubstr(R"("cause":"unreadable")"), HasSubstr("oxygen is 2.4 mg/L")));
  }
  EXPECT_THAT(replay(oxygen_at("21:00:00", R"(2.4,"ph":NaN,"temperature_c":1e999)")).out, HasSubstr("oxygen is 2.4"));
  const auto retained = R"({"do_mg_l":2.4},"retained":true)";
  EXPECT_THAT(replay(at("21:00:00", "pondwatch/farm/p1/telemetry", retained)).out, Not(HasSubstr("/alert")));
}

TEST_F(ReplayedMessages, ABadLineIsNamedByItsNumber) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"nonsense", "not a JSON object"},
      {R"({"time":"2026-03-01T21:05:00Z","topic":"a","payload":{"do_mg_l":2})", "not a JSON object"},
      {R"({"time":"2026-03-01T21:05:00Z"} {"time":"2026-03-01T21:06:00Z"})", "not a JSON object"},
      {R"({"time":"2026-03-01 21:05"})", "\"time\" must be"},
      {R"({"topic":"a","payload":1})", "\"time\" must be"},
      {R"({"time":"2026-03-01T21:05:00Z","topic":"a"})", "a message needs"},
      {R"({"time":"2026-03-01T21:05:00Z","topic":"a","payload":})", "not a JSON object"},
      {R"({"time":"2026-03-01T21:05:00Z","topic":"a/#","payload":1})", "\"topic\" must be"},
      {R"({"time":"2026-03-01T20:59:59Z"})", "the time goes back"},
      {R"({"time":"2062-03-01T21:05:00Z"})", "the time jumps"},
      {std::string(5 << 20, ' '), "longer than 4 MB"}};
  for (const auto& [line, complaint] : cases) {
    const auto result = replay("\xEF\xBB\xBF" + at("21:00:00") + "\r\n" + line + '\n' + at("22:00:00"));
    EXPECT_EQ(result.code, 2);
    EXPECT_THAT(result.err, HasSubstr("night.jsonl: line 3: " + complaint));
    EXPECT_THAT(result.out, Not(HasSubstr("22:00:00")));
  }
}

TEST_F(ReplayedMessages, AWaterLogWithAConfigShowsWhoIsWokenToo) {
  const auto log = folder_.write("p1.csv", "time,do_mg_l\n2026-03-01 21:00,2.4\n2026-03-01 21:03,2.3\n");
  EXPECT_THAT(woken(run_pondwatch({"replay", log, "--config", config()})), ElementsAre("21:00:05 watch 5"));
  EXPECT_EQ(run_pondwatch({"replay", log, "--messages", log, "--config", config()}).code, 2);
}

}  // namespace
}  // namespace pondwatch::test
