// Whatever the daemon accepts can be read back, and whatever it publishes fits a packet.
#include <gmock/gmock.h>

#include <random>

#include "proto/codec/messages.hpp"
#include "service/daemon/engine.hpp"
#include "service/store/integrity.hpp"
#include "service/store/salvage.hpp"
#include "service/store/schema.hpp"
#include "tests/support/extreme_messages.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

// The daemon's engine over a database in memory, for one fed pond with the longest name.
class ExtremeFarm {
 public:
  ExtremeFarm() {
    const auto toml = fmt::format(
        "[farm]\nid = 'farm'\n[[ponds]]\nid = 'p1'\nspecies = 'whiteleg_shrimp'\nname = '{}'\n"
        "meals = ['06:05', '06:20', '06:35', '06:50']",
        std::string(256, '"'));
    config_ = std::make_shared<const Config>(must(Section::parse(toml).and_then(read_config)));
    Engine::Ports ports;
    ports.publish = [this](const MqttMessage& message, const MqttClient::Delivered& delivered) {
      hear(message);
      if (delivered) delivered(true);
      return true;
    };
    engine_ = must(Engine::start(config_, store::Store::in_memory(now_), {}, std::move(ports),
                                 {.built = now_.wall, .booted = now_.wall}, now_));
  }

  void send(std::string_view channel, std::string payload) {
    std::deque<Delivery> deliveries;
    deliveries.push_back(
        {{++ticket_, now_.wall, false, fmt::format("pondwatch/farm/p1/{}", channel), std::move(payload)}});
    engine_->turn(std::move(deliveries), {now_, now_.steady});
  }

  void pass(Millis span) {
    for (const auto end = now_.steady + span; now_.steady < end;) {
      now_ = now_ + 30s;
      engine_->turn({}, {now_, now_.steady});
    }
  }

  // Throws unless every table can be read, and a farm can start from them.
  store::Reader read_back() {
    must(engine_->flush({now_, now_.steady}));
    const auto reader = engine_->store().reader();
    must(reader.records(std::nullopt));
    must(reader.meals(std::nullopt));
    must(reader.incidents(std::nullopt, {}, 10'000));
    must(reader.each_alert_event(std::nullopt, [](const Alert& /*alert*/) {}));
    for (const auto& probe : must(reader.probes())) {
      EXPECT_LE(std::abs(probe.value.value_or(0)), largest_value) << probe.sensor;
    }
    must(engine_->reconfigure(config_, {now_, now_.steady}));
    return engine_->store().reader();
  }

  State state;
  Alert alert;
  std::string meal_id;
  std::size_t records_kept = 0;

 private:
  void hear(const MqttMessage& message) {
    EXPECT_LE(message.payload.size(), max_published_bytes) << message.topic;
    if (message.topic.ends_with("/state")) state = must(decode_state(message.payload));
    if (message.topic.ends_with("/alert")) alert = must(decode_alert(message.payload));
    if (message.topic.ends_with("/feed")) meal_id = message_id(message.payload);
    if (!message.topic.ends_with("/receipt")) return;
    const auto receipt = must(decode_receipt(message.payload));
    const bool kept = receipt.verdict == Verdict::accepted || receipt.verdict == Verdict::questioned;
    if (kept && !receipt.id.starts_with("p1-")) ++records_kept;  // The others answer acknowledgements.
  }

  Now now_{*parse_rfc3339("2026-03-01T06:00:10Z"), 1h};
  std::int64_t ticket_ = 0;
  std::shared_ptr<const Config> config_;
  std::unique_ptr<Engine> engine_;
};

constexpr const char* absurd_stocking =
    R"({"id":"s","type":"stocking","count":1e10,"mean_weight_g":1e6,"confirmed":true})";

TEST(ReadBack, TheLargestLabRecordAndTheMealOfAnAbsurdStocking) {
  ExtremeFarm farm;
  farm.send("record", lab_record_of(65'527));
  farm.send("record", lab_record_of(60'000));  // Its receipt quotes both.
  farm.send("record", absurd_stocking);
  for (int minute = 0; minute < 7; ++minute) {
    farm.send("telemetry", R"({"do_mg_l":6,"temperature_c":28})");
    farm.pass(1min);
  }
  const auto reader = farm.read_back();
  const auto records = must(reader.records("p1"));
  ASSERT_EQ(records.size(), 2U);
  EXPECT_EQ(records[0].record.body, must(decode_record(lab_record_of(65'527))).body);
  EXPECT_GT(must(reader.meals("p1")).at(0).command.amount_g, 1e12);
}

TEST(ReadBack, NinetySixFailingSensorsLeaveRoomForTheOxygenAlarm) {
  ExtremeFarm farm;
  for (int minute = 0; minute < 4; ++minute) {
    for (int sensor = 0; sensor < 95; ++sensor) {
      farm.send("telemetry", fmt::format(R"({{"sensor":"{0}","faults":[{{"quantity":"ph","reason":"{0}{0}"}}]}})",
                                         longest_name_as_json(sensor)));
    }
    farm.send("telemetry", R"({"sensor":"sonde","do_mg_l":1.5})");
    farm.pass(1min);
  }
  EXPECT_GT(farm.state.alerts_left_out, 0U);
  EXPECT_EQ(farm.state.alerts.size() + farm.state.alerts_left_out, must(farm.read_back().open_incidents()).size());
  EXPECT_EQ(farm.state.alerts.at(0).subject, (Subject{AlertKind::water, Quantity::oxygen}));
}

// Every # becomes a number from the edges of the ranges, and every @ a name.
std::string with_extremes(std::string_view pattern, std::mt19937& random) {
  constexpr std::array numbers{"0",   "5e-324", "1e-4", "1",   "1.0000001", "7",    "14",
                               "100", "366",    "1440", "1e6", "1e9",       "1e10", "1.7e308"};
  std::string text;
  for (const char letter : pattern) {
    if (letter == '#') {
      text += numbers.at(random() % numbers.size());
    } else if (letter == '@') {
      text += longest_name_as_json(static_cast<int>(random() % 2));
    } else {
      text += letter;
    }
  }
  return text;
}

TEST(ReadBack, AnyRunOfExtremeMessages) {
  constexpr std::array bodies{
      R"("stocking","count":#,"mean_weight_g":#)",
      R"("weighing","mean_weight_g":#)",
      R"("mortality","count":#)",
      R"("population","count":#)",
      R"("harvest","weight_kg":#,"mean_weight_g":#)",
      R"("meal","feed_g":#)",
      R"("tray","leftover_pct":#)",
      R"("lab","values":{"@":#,"tan_mg_l":#,"do_mg_l":#})",
      R"("reading","values":{"do_mg_l":#})",
      R"("hold","until":"9999-12-31T23:59:59.999Z")",
      R"("hold","release":true)",
      R"("override","amount_g":#,"overrule_water":true)",
      R"("cut","percent":#,"days":#)",
      R"("maintenance","sensor":"@","minutes":#)",
      R"("calibration","sensor":"@","quantity":"do_mg_l","points":[{"measured":1,"actual":#},{"measured":#,"actual":14}])",
      R"("dry","dry":false)",
      R"("retract","corrects":"r1")"};
  constexpr std::array times{"", "", R"(,"time":"0000-01-01T00:00:00Z")", R"(,"time":"2000-01-01T00:00:00Z")",
                             R"(,"time":"9999-12-31T23:59:59Z")"};
  for (unsigned seed = 1; seed <= 3; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    ExtremeFarm farm;
    const auto send = [&](std::string_view channel, const std::string& pattern) {
      farm.send(channel, with_extremes(pattern, random));
    };
    farm.send("record", absurd_stocking);
    for (int minute = 0; minute < 52; ++minute) {
      send("record",
           fmt::format(R"({{"id":"r{}","by":"@","note":"\u009b\u0000","confirmed":{},"type":{}{}}})", minute,
                       random() % 4 != 0, bodies.at(random() % bodies.size()), times.at(random() % times.size())));
      send("telemetry", R"({"sensor":"@","do_mg_l":#,"ph":#,"tan_mg_l":#,"salinity_ppt":#})");
      send("telemetry", R"({"do_mg_l":6,"temperature_c":28})");
      send("alert/ack", fmt::format(R"({{"id":"{}","by":"@","shelve_min":#,"value":#}})", farm.alert.id));
      send("feed/result",
           fmt::format(R"({{"id":"{}","status":"partial","dispensed_g":#,"reason":"@"}})", farm.meal_id));
      farm.pass(1min);
    }
    EXPECT_EQ(must(farm.read_back().records("p1")).size(), farm.records_kept);
    EXPECT_GT(farm.records_kept, 20U);
  }
}

TEST(ReadBack, WhatTheFirstReleaseStoredOpensWholeAndIsSalvagedWhole) {
  const TempFolder folder;
  const auto file = store::database_path(folder.path());
  std::filesystem::copy_file("tests/fixtures/format1/backup.db", file);
  const auto lab = encode(must(decode_record(lab_record_of(65'527))));
  const auto meal = encode(FeedCommand{.id = "absurd", .amount_g = 2e14});
  const auto alert = encode(Alert{.id = std::string(70'000, 'a')});
  {
    sqlite::Database old(file, sqlite::Database::Mode::write);
    old.run("INSERT INTO records VALUES (NULL, 'old', 'large', 1, 'accepted', '', ?)", lab);
    old.run("INSERT INTO meals VALUES ('old', 'absurd', 1, ?, NULL)", meal);
    old.run("INSERT INTO incidents VALUES ('long', 'old', 1, NULL, 0, ?)", alert);
  }
  const auto salvaged = store::open_for_writing(folder / "salvaged.db");
  EXPECT_THAT(store::salvage(file, *salvaged).lost, testing::IsEmpty());
  for (const auto& database : {store::open_for_writing(file), salvaged}) {
    store::check_integrity(*database);
    const store::Reader reader(database);
    EXPECT_EQ(encode(must(reader.records("old")).at(0).record), lab);
    EXPECT_EQ(must(reader.meals("old")).at(0).command.amount_g, 2e14);
    EXPECT_EQ(must(reader.incidents("old", {}, 1)).at(0).id.size(), 70'000U);
  }
}

}  // namespace
}  // namespace pondwatch::test
