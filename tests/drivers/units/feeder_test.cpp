#include <gmock/gmock.h>

#include <random>

#include "drivers/feeder/controller.hpp"
#include "drivers/feeder/dose_log.hpp"
#include "drivers/outputs/tasmota.hpp"
#include "drivers/transport/checksummed_text.hpp"
#include "proto/codec/messages.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

using testing::HasSubstr;

struct PowerCut {};

struct FakeMotor final : Relay {
  std::function<void()> on_start = [] {};
  bool on = true;
  bool reachable = true;
  bool timed = true;
  bool timer_set = true;
  int starts = 0;
  std::function<std::optional<std::chrono::seconds>()> uptime = [] { return std::nullopt; };

  Result<std::optional<Millis>> prepare(Millis run) override {
    if (!reachable) return fail("silence");
    timer_set = true;
    return timed ? std::optional(run) : std::nullopt;
  }
  Result<> switch_on() override {
    ++starts;
    on = true;
    on_start();
    return state().map([](const RelayState& /*state*/) {});
  }
  Result<RelayState> state() override {
    if (!reachable) return fail("silence");
    return RelayState{on, uptime()};
  }
  Result<> clear_timer() override {
    if (!reachable) return fail("silence");
    EXPECT_FALSE(on) << "without its timer, nothing stops it if the box dies";
    timer_set = false;
    return {};
  }
  Result<> switch_off() override {
    if (!reachable) return fail("silence");
    on = false;
    return {};
  }
};

// 10 g a second, for a minute at most.
class FeederTest : public testing::Test {
 protected:
  FeederTest() { restart(); }

  std::vector<FeedResult> restart() {
    const auto wait = [this](Millis span) {
      now = now + span;
      return while_waiting();
    };
    const auto save = [this](const DoseHistory& history) -> Result<> {
      if (disk_full) return fail("no space");
      // Dated by the test's clock, and not synced, which would only take time.
      folder.write("p1.ids", format_dose_log(history));
      std::filesystem::last_write_time(log_file, std::chrono::file_clock::from_sys(now.wall));
      return {};
    };
    controller.emplace(PondFeeder{"p1", 10, 1min}, motor, must(load_dose_log(log_file, now.wall)),
                       DoseController::ClockAndDisk{[this] { return now; }, wait, save});
    return controller->start_up();
  }

  [[nodiscard]] FeedCommand meal(const std::string& id = "m1", double grams = 200) const {
    return {.id = id, .time = now.wall, .expires = now.wall + 15min, .amount_g = grams, .basis = "table"};
  }
  FeedResult send(const FeedCommand& command, bool retained = false) {
    return controller->handle(encode(command), retained).value();
  }
  // Runs `event` once the dose has lasted this long.
  void after(Millis span, const std::function<bool()>& event) {
    while_waiting = [this, event, at = now.steady + span] { return now.steady < at || event(); };
  }

  TempFolder folder;
  Path log_file = folder / "p1.ids";
  Now now{from_epoch_ms(1'777'876'200'000)};
  FakeMotor motor;
  bool disk_full = false;
  std::function<bool()> while_waiting = [] { return true; };
  std::optional<DoseController> controller;
};

TEST_F(FeederTest, TheIdIsOnDiskBeforeTheMotorMoves) {
  EXPECT_FALSE(motor.on);
  motor.on_start = [&] { EXPECT_EQ(must(load_dose_log(log_file, now.wall)).doses.at(0).id, "m1"); };
  const auto command = meal();
  EXPECT_EQ(send(command), (FeedResult{"m1", FeedStatus::dispensed, 200, ""}));
  EXPECT_EQ(now.steady, 20s);
  EXPECT_FALSE(motor.on);
  restart();
  EXPECT_EQ(send(command), (FeedResult{"m1", FeedStatus::duplicate, 200, "the first time: dispensed"}));
  EXPECT_EQ(motor.starts, 1);
}

TEST_F(FeederTest, BadCommandsMoveNothingAndLeaveTheIdUnused) {
  EXPECT_EQ(controller->handle(encode(meal("m1", 0)), false), std::nullopt);
  EXPECT_EQ(controller->handle("ON", false), std::nullopt);
  EXPECT_EQ(controller->handle(R"({"id":"m1","amount_g":"lots"})", false)->status, FeedStatus::refused);
  EXPECT_EQ(controller->handle(R"({"id":"m1","amount_g":5,"expires":"2099-01-01T00:00:00Z"})", false)->status,
            FeedStatus::refused);
  EXPECT_EQ(send(meal("m1", -5)).status, FeedStatus::refused);
  EXPECT_THAT(send(meal(), true).reason, HasSubstr("retained"));
  EXPECT_THAT(send(meal("m1", 601)).reason, HasSubstr("max_run_s"));
  auto command = meal();
  command.time += 10min;
  EXPECT_THAT(send(command).reason, HasSubstr("future"));
  now = now + 15min;
  EXPECT_EQ(send(command).status, FeedStatus::expired);
  disk_full = true;
  EXPECT_THAT(send(meal()).reason, HasSubstr("cannot be recorded"));
  EXPECT_EQ(motor.starts, 0);
  disk_full = false;
  EXPECT_EQ(send(meal("m1", 600)).status, FeedStatus::dispensed);
}

TEST_F(FeederTest, AnEarlyCommandWaitsForItsTime) {
  auto command = meal();
  command.time += 40s;
  motor.on_start = [&] { EXPECT_EQ(now.wall, command.time); };
  EXPECT_EQ(send(command).status, FeedStatus::dispensed);
}

TEST_F(FeederTest, ADoseCutShortByACrashIsReportedAndNeverResumed) {
  const auto command = meal();
  after(5s, []() -> bool { throw PowerCut{}; });
  EXPECT_THROW(send(command), PowerCut);
  const auto results = restart();
  EXPECT_FALSE(motor.on);
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results[0].status, FeedStatus::failed);
  EXPECT_EQ(send(command).status, FeedStatus::duplicate);
  EXPECT_TRUE(restart().empty());
}

TEST_F(FeederTest, AShortDoseIsPartial) {
  after(6s, [] { return false; });
  EXPECT_EQ(send(meal()), (FeedResult{"m1", FeedStatus::partial, 60, "the controller was stopped mid-dose"}));
  EXPECT_FALSE(motor.on);
  after(10s, [&] { return !(motor.on = false); });
  EXPECT_EQ(send(meal("m2")),
            (FeedResult{"m2", FeedStatus::partial, 80, "the relay switched off early; check its power"}));
}

TEST_F(FeederTest, ASilentRelayIsToldOffUntilItAnswers) {
  motor.timed = false;
  after(10s, [&] { return !(motor.reachable = false); });
  EXPECT_THAT(send(meal()).reason, HasSubstr("may still be running"));
  EXPECT_THAT(send(meal("m2")).reason, HasSubstr("not started"));
  motor.reachable = true;
  controller->idle();
  EXPECT_FALSE(motor.on);
  EXPECT_EQ(motor.starts, 1);
}

TEST_F(FeederTest, AnUnconfirmedStartIsNotRepeated) {
  motor.on_start = [&] { motor.reachable = false; };
  const auto command = meal();
  EXPECT_EQ(send(command).status, FeedStatus::failed);
  motor.reachable = true;
  EXPECT_EQ(send(command).status, FeedStatus::duplicate);
  EXPECT_EQ(motor.starts, 1);
}

TEST_F(FeederTest, TheTimerIsSetOnlyForADose) {
  EXPECT_FALSE(motor.timer_set) << "one that is left over goes at the start";
  motor.on_start = [&] { EXPECT_TRUE(motor.timer_set); };
  send(meal());
  EXPECT_FALSE(motor.timer_set);
  motor.on = true;
  now = now + 1h;
  controller->idle();
  EXPECT_TRUE(motor.on) << "a run by hand is left alone";

  after(10s, [&] { return !(motor.reachable = false); });
  send(meal("m2"));
  EXPECT_TRUE(motor.timer_set);
  motor.reachable = true;
  controller->idle();
  EXPECT_FALSE(motor.timer_set);
}

TEST_F(FeederTest, AnOnThatMayStillArriveFindsTheTimerSet) {
  const auto expect_timer_for_two_minutes = [&] {
    controller->idle();
    now = now + 119s;
    controller->idle();
    EXPECT_TRUE(motor.timer_set);
    motor.on = true;
    now = now + 1s;
    controller->idle();
    EXPECT_FALSE(motor.on || motor.timer_set);
  };
  motor.on_start = [&] { motor.reachable = false; };
  send(meal());
  motor.reachable = true;
  expect_timer_for_two_minutes();

  motor.on_start = [] { throw PowerCut{}; };
  EXPECT_THROW(send(meal("m2")), PowerCut);
  restart();
  expect_timer_for_two_minutes();

  motor.on_start = [&] { motor.reachable = false; };
  EXPECT_EQ(send(meal("m3")).status, FeedStatus::failed);
  motor.reachable = true;
  restart();
  expect_timer_for_two_minutes();
}

TEST_F(FeederTest, ARelayThatRestartsMidDoseIsSwitchedOffAndReported) {
  Millis booted_at = -900ms;
  motor.uptime = [&] { return std::chrono::floor<std::chrono::seconds>(now.steady - booted_at); };
  EXPECT_EQ(send(meal()).status, FeedStatus::dispensed) << "it started just before the dose";

  booted_at = -1h;
  const auto began = now.steady;
  after(7s, [&] { return (booted_at = began + 7s) > 0s; });
  const auto result = send(meal("m2"));
  EXPECT_EQ(result.status, FeedStatus::failed);
  EXPECT_EQ(result.dispensed_g, 60);
  EXPECT_THAT(result.reason, HasSubstr("restarted mid-dose"));
  EXPECT_EQ(now.steady - began, 8s);
  EXPECT_FALSE(motor.on);

  // After the last check, with an "off" that comes late: the timer no longer bounds what was given.
  booted_at = -1h;
  after(20s, [&] {
    booted_at = now.steady - 1s;
    now = now + 6s;
    return true;
  });
  EXPECT_THAT(send(meal("m3")).reason, HasSubstr("restarted mid-dose"));
}

TEST_F(FeederTest, AnOverrunIsReportedAsItWas) {
  motor.timed = false;
  after(20s, [&] { return (now = now + 5s).steady > 0s; });
  EXPECT_EQ(send(meal()).dispensed_g, 250);
}

TEST_F(FeederTest, NoDamageToTheLogAllowsASecondDose) {
  const auto command = meal();
  send(command);
  const auto whole = contents(log_file);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    auto flipped = whole;
    flipped[at] ^= 1;
    ASSERT_EQ(parse_dose_log(flipped).value(), std::nullopt);
    ASSERT_EQ(parse_dose_log(whole.substr(0, at)).value(), std::nullopt);
  }
  std::filesystem::remove(log_file);
  restart();
  EXPECT_THAT(send(command).reason, HasSubstr("may have been given"));

  folder.write("p1.ids", whole.substr(0, 40));
  std::filesystem::last_write_time(log_file, std::chrono::file_clock::from_sys(now.wall));
  now.wall = command.time - 10s;
  restart();
  EXPECT_EQ(send(command).status, FeedStatus::refused);
  EXPECT_EQ(contents(folder / fmt::format("p1.ids.damaged-{}", to_epoch_ms(now.wall))), whole.substr(0, 40));
  now = now + 1h;
  EXPECT_EQ(send(meal("m2")).status, FeedStatus::dispensed);
  EXPECT_EQ(motor.starts, 2);
}

TEST_F(FeederTest, ReadsFormatOneAndRefusesANewerOne) {
  folder.write("p1.ids",
               with_checksum(R"({"format":1,"complete_from":"2026-05-01T00:00:00Z","latest":"2026-05-04T06:30:00Z",
      "doses":[{"id":"m1","time":"2026-05-04T06:30:00Z","ordered_g":200,"status":"partial","dispensed_g":75,"reason":""}]})"));
  restart();
  EXPECT_EQ(send(meal()).dispensed_g, 75);
  folder.write("p1.ids", with_checksum(R"({"format":2})"));
  EXPECT_THAT(load_dose_log(log_file, now.wall).error().message, HasSubstr("newer"));
  EXPECT_EQ(contents(log_file), with_checksum(R"({"format":2})"));
}

TEST_F(FeederTest, AClockSetBackRevivesNothingUntilSomeoneVouchesForIt) {
  const auto missed = meal();
  now = now + 24h;
  EXPECT_EQ(send(missed).status, FeedStatus::expired);
  now.wall = missed.time;
  restart();
  EXPECT_THAT(send(missed).reason, HasSubstr("clock went back"));
  controller->accept_clock();
  EXPECT_EQ(send(meal("m2")).status, FeedStatus::dispensed);
}

TEST_F(FeederTest, IdsThatHaveLeftTheLogStayRefused) {
  auto first = meal("first", 1);
  first.expires = first.time + 24h;
  send(first);
  for (std::size_t i = 0; i < DoseHistory::most_doses; ++i) send(meal(std::to_string(i), 1));
  EXPECT_THAT(send(first).reason, HasSubstr("may have been given"));
}

TEST_F(FeederTest, NoMealIsGivenTwiceOrLateUnderRandomFaults) {
  std::mt19937 random(5);
  std::vector<FeedCommand> commands{meal("0", 30)};
  std::map<std::string, int> given;
  while_waiting = [&] { return random() % 12 != 0 ? true : throw PowerCut{}; };
  for (int step = 0; step < 400; ++step) {
    now = now + Millis{1 + random() % 60'000};
    const auto fault = random() % 30;
    if (fault < 6) commands.push_back(meal(std::to_string(commands.size()), 30));
    if (fault == 6) std::filesystem::remove(log_file);
    const auto setback = fault == 7 ? Millis{random() % 1'800'000} : 0ms;
    now.wall -= setback;
    if (fault >= 6 && fault <= 9) restart();
    const auto& command = commands[commands.size() - 1 - random() % std::min<std::size_t>(commands.size(), 4)];
    motor.on_start = [&] {
      EXPECT_EQ(++given[command.id], 1) << step;
      EXPECT_LT(now.wall, command.expires);
    };
    try {
      controller->handle(encode(command), random() % 10 == 0);
    } catch (const PowerCut&) {
      restart();
    }
    now.wall += setback;
  }
  EXPECT_GT(given.size(), commands.size() / 2);
}

TEST(Tasmota, ThePulseCoversTheRunAndIsNeverOff) {
  EXPECT_EQ(pulse_time_for(1ms).setting, 1);
  EXPECT_EQ(pulse_time_for(11'100ms).setting, 111);
  EXPECT_EQ(pulse_time_for(11'101ms).setting, 112);
  EXPECT_EQ(pulse_time_for(390s).setting, 490);
  EXPECT_EQ(parse_tasmota_answer(R"({"POWER":"ON"})", "Power1").value(), 1);
  EXPECT_FALSE(parse_tasmota_answer(R"({"POWER":"ON"})", "Power2"));
  EXPECT_FALSE(parse_tasmota_answer(R"({"WARNING":"Need user=<username>&password=<password>"})", "Power1"));
}

}  // namespace
}  // namespace pondwatch::test
