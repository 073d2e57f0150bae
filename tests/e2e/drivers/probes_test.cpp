#include <gmock/gmock.h>

#include <atomic>
#include <list>
#include <mutex>

#include "proto/codec/messages.hpp"
#include "tests/e2e/drivers/emulators.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

using testing::HasSubstr;

class RealProbes : public testing::Test {
 protected:
  // Adds a probe on a serial port of its own. A busy machine must not make it look silent.
  void plug(std::string_view model, SerialDevice::Handler handler, std::string_view more = "timeout_ms = 10000") {
    const auto link = folder / fmt::format("tty{}", devices.size());
    devices.emplace_back(link, std::move(handler));
    config.extra += probe_entry(model, link.string(), more);
  }

  // Each line's values and faults, as "temperature_c=25 !do_mg_l"; a lone "!" is the whole device.
  std::vector<std::string> read_once() {
    finished = run_pondwatch({"drivers", "--once", "--config", write_config(folder, config)});
    std::vector<std::string> answers;
    for (const auto& line : lines(finished.out)) answers.push_back(summary(line));
    return answers;
  }

  static std::string summary(std::string_view payload) {
    const auto reading = must(decode_reading(payload));
    std::string text;
    for (const auto quantity : measured_quantities) {
      if (const auto value = reading.values[quantity]) text += fmt::format(" {}={}", name(quantity), *value);
    }
    for (const auto& fault : reading.faults) text += fmt::format(" !{}", fault.quantity ? name(*fault.quantity) : "");
    return text.substr(1);
  }

  TempFolder folder;
  FarmConfig config{.farm_keys = "salinity_ppt = 0"};
  std::list<SerialDevice> devices;
  Finished finished;
};

TEST_F(RealProbes, EveryDocumentedModbusFrame) {
  struct Case {
    std::string model;
    std::map<std::string, std::string> exchanges;
    std::string expected;
  };
  const std::pair<std::string, std::string> y504_start{"=01 03 25 00 00 01 8F 06", "01 03 00 00 00"};
  const std::pair<std::string, std::string> y504_older_start{"01 03 25 00 00 00", "01 03 00"};
  const std::pair<std::string, std::string> yosemitech_25c{"01 03 24 00 00 02", "01 03 04 00 00 C8 41"};
  const std::pair<std::string, std::string> rdo_25c{"01 03 00 2D 00 05", "01 03 0A 41 C8 00 00 00 01 00 01 00 00"};
  const std::vector<Case> cases{
      {"yosemitech-y504",  // The manual's dummy numbers would be 1762% saturation.
       {y504_start, y504_older_start, {"=01 03 26 00 00 04 4F 41", "=01 03 08 00 00 8D 41 00 00 8D 41 12 65"}},
       "temperature_c=17.625 !do_mg_l"},
      {"yosemitech-y504",
       {y504_start, y504_older_start, {"=01 03 26 00 00 04 4F 41", "=01 03 08 00 00 C8 41 00 00 60 3F D1 80"}},
       "temperature_c=25 do_mg_l=7.231"},
      {"yosemitech-y532",
       {{"=01 03 28 00 00 02 CD AB", "=01 03 04 33 33 F3 40 40 78"}, yosemitech_25c},
       "temperature_c=25 ph=7.6"},
      {"yosemitech-y560",
       {{"=01 03 28 00 00 06 CC 68", "=01 03 0C 33 33 F3 40 00 00 80 3F 66 66 A6 40 6C 7D"}, yosemitech_25c},
       "temperature_c=25 tan_mg_l=7.6"},
      {"renke-rs-ldo",
       {{"=01 03 00 00 00 06 C5 C8", "=01 03 0C 3F 60 00 00 40 E8 00 00 41 C8 00 00 C0 D9"}},
       "temperature_c=25 do_mg_l=7.25"},
      {"renke-rs-ph", {{"=01 03 00 00 00 02 C4 0B", "=01 03 04 03 16 00 F5 DB F4"}}, "temperature_c=24.5 ph=7.9"},
      {"seeed-s-ph-01a", {{"=01 03 00 00 00 02 C4 0B", "=01 03 04 09 92 03 16 D9 7C"}}, "temperature_c=24.5 ph=7.9"},
      {"seeed-s-ph-01a", {{"=01 03 00 00 00 02 C4 0B", "=01 83 03 01 31"}}, "!"},
      {"seeed-s-rjy-01", {{"=01 03 01 00 00 02 C5 F7", "=01 03 04 00 C0 00 64 FB E4"}}, "temperature_c=19.2 do_mg_l=1"},
      {"aqualabo-optod",
       {{"0A 03 00 A4 00 01", "0A 03 02 00 14"},
        {"=0A 10 00 01 00 01 02 00 0F 94 B5", "=0A 10 00 01 00 01 51 72"},
        {"=0A 03 00 53 00 06 34 A2", "=0A 03 0C 41 C8 00 00 42 AF 00 00 40 E8 00 00 BD FF"}},
       "temperature_c=25 do_mg_l=7.25"},
      {"insitu-rdo",
       {{"=01 03 00 25 00 05 94 02", "=01 03 0A 40 E8 00 00 00 14 00 75 00 00 A9 BF"}, rdo_25c},
       "temperature_c=25 do_mg_l=7.25"},
      {"insitu-rdo",
       {{"=01 03 00 25 00 05 94 02", "=01 03 0A 00 00 00 00 00 14 00 75 00 07 44 AD"}, rdo_25c},
       "temperature_c=25 !do_mg_l"}};
  std::vector<std::string> expected;
  for (const auto& [model, exchanges, answer] : cases) {
    plug(model, rtu_script(exchanges),
         fmt::format("timeout_ms = 10000\naddress = {}", model == "aqualabo-optod" ? 10 : 1));
    expected.push_back(answer);
  }
  EXPECT_EQ(read_once(), expected);
  EXPECT_EQ(finished.code, 1);
  EXPECT_THAT(finished.err, HasSubstr("error status 7"));
  EXPECT_FALSE(std::filesystem::exists(folder / "data"));
}

// Gives zeros until it has been sent `start`, and then 25 °C and a second value.
SerialDevice::Handler idle_until(const std::string& start, const std::string& start_reply) {
  return rtu_frames([start, start_reply, started = false](const std::string& request) mutable {
    if (request == with_crc(from_hex(start))) {
      started = true;
      return with_crc(from_hex(start_reply));
    }
    if (request != with_crc(from_hex("01 03 26 00 00 04"))) return with_crc(from_hex("01 83 02"));
    return with_crc(from_hex(started ? "01 03 08 00 00 C8 41 00 00 60 3F" : "01 03 08 00 00 00 00 00 00 00 00"));
  });
}

TEST_F(RealProbes, AnIdleProbeIsStartedByARequestForNoRegisters) {
  folder.write("started.toml", R"(
    warm_up_s = 1
    start_register = 0x1C00
    [[reads]]
    register = 0x2600
    count = 4
    values = [{ measure = "temperature_c", register = 0x2600, type = "f32_dcba" }])");
  plug("yosemitech-y504", idle_until("01 03 25 00 00 00", "01 03 00"));
  plug("started.toml", idle_until("01 10 1C 00 00 00 00", "01 10 1C 00 00 00"));
  EXPECT_THAT(read_once(), testing::ElementsAre("temperature_c=25 do_mg_l=7.231", "temperature_c=25"));

  // The service reports no fault for the warm-up, and does not wait a whole interval after it.
  const Broker broker;
  Recorder recorder(broker);
  config = {.mqtt_url = broker.url(),
            .extra = probe_entry("started.toml", (folder / "tty1").string(), "interval_s = 900\ntimeout_ms = 10000")};
  const Process drivers(pondwatch_command({"drivers", "--config", write_config(folder, config)}));
  EXPECT_EQ(summary(recorder.wait_for("pondwatch/farm/p1/telemetry").value().payload), "temperature_c=25");
  drivers.kill();
}

TEST_F(RealProbes, AgreesWithPymodbusOverTcpAndRtu) {
  const auto port = std::to_string(must(free_port()));
  const Process server({"/usr/bin/python3", "tests/e2e/drivers/pymodbus_server.py", port, folder / "rs485"});
  ASSERT_TRUE(server.wait_for_output("serving"));
  for (const auto& bus : {"tcp://127.0.0.1:" + port, std::string("rs485")}) {
    config.extra += probe_entry("renke-rs-ldo", bus, "timeout_ms = 10000") +
                    probe_entry("insitu-rdo", bus, "timeout_ms = 10000\naddress = 2");
  }
  const std::string renke = "temperature_c=25 do_mg_l=7.25";
  const std::string rdo = "temperature_c=25 do_mg_l=4.5";
  EXPECT_THAT(read_once(), testing::ElementsAre(renke, rdo, renke, rdo));
  EXPECT_EQ(finished.code, 0);
}

TEST_F(RealProbes, AFarmsOwnProfile) {
  folder.write("my-probe.toml", R"(
    address = 9
    [[reads]]
    function = 4
    register = 16
    count = 2
    values = [{ measure = "do_saturation_pct", register = 16, type = "u16", scale = 0.1 },
              { measure = "temperature_c", register = 17, type = "i16", scale = 0.1 }])");
  plug("my-probe.toml", rtu_script({{"09 04 00 10 00 02", "09 04 04 03 E8 01 2C"}}));
  config.pond_keys = "salinity_ppt = 35";
  EXPECT_THAT(read_once(), testing::ElementsAre("temperature_c=30 do_mg_l=6.237"));
}

TEST_F(RealProbes, EzoCircuitsCompensateEachOther) {
  std::mutex mutex;
  std::vector<std::string> heard;
  const auto circuit = [&](const std::string& type, std::map<std::string, std::string> answers) {
    answers["i"] = "?i," + type + ",2.16";
    return ezo_circuit([&, type, answers](const std::string& command) {
      const std::lock_guard lock(mutex);
      heard.push_back(type + " " + command);
      return answers.contains(command) ? answers.at(command) : "";
    });
  };
  plug("ezo-do", circuit("D.O.", {{"O,?", "?,O,%,mg"}, {"R", "6.93,98.0\r6.94,98.1"}}));
  plug("ezo-ph", circuit("pH", {{"R", "7.902"}}));
  plug("ezo-ec", circuit("EC", {{"O,?", "?O,EC,S"}, {"R", "32000,19.90"}}));
  plug("ezo-rtd", circuit("RTD", {{"S,?", "?S,f"}, {"R", "86.000"}}));
  plug("ezo-rtd", circuit("RTD", {{"S,?", "?S,c"}, {"R", "-1023.000"}}));
  EXPECT_THAT(read_once(),
              testing::ElementsAre("do_mg_l=6.94", "ph=7.902", "salinity_ppt=19.9", "temperature_c=30", "!"));
  devices.clear();
  EXPECT_THAT(heard,
              testing::IsSupersetOf({"D.O. C,0", "D.O. T,30.00", "D.O. S,19.9,ppt", "pH T,30.00", "EC T,30.00"}));
}

TEST_F(RealProbes, Ds18b20sAndWhatToCheck) {
  folder.write("w1/28-00000a1b2c3d/w1_slave",
               "88 01 4b 46 7f ff 08 10 76 : crc=76 YES\n88 01 4b 46 7f ff 08 10 76 t=24500\n");
  folder.write("w1/28-00000a1b2c3e/w1_slave",
               "50 05 4b 46 7f ff 0c 10 1c : crc=1c YES\n50 05 4b 46 7f ff 0c 10 1c t=85000\n");
  config.extra = probe_entry("ds18b20", "w1", "serial = '28-00000A1B2C3D'") +
                 probe_entry("ds18b20", "w1", "serial = '28-00000a1b2c3e'") + probe_entry("ds18b20", "w1") +
                 probe_entry("ezo-ph", "i2c-1") +
                 probe_entry("renke-rs-ph", fmt::format("tcp://127.0.0.1:{}", must(free_port())));
  plug("renke-rs-ldo", rtu_script({}), "timeout_ms = 50");
  EXPECT_THAT(read_once(), testing::ElementsAre("temperature_c=24.5", "!", "!", "!", "!", "!"));
  for (const auto* advice : {"power-on value", "the bus has 28-00000a1b2c3d, 28-00000a1b2c3e", "plugged in",
                             "gateway is on", "A and B wires, the address and 4800 8N1", "5 of 6 probes"}) {
    EXPECT_THAT(finished.err, HasSubstr(advice));
  }
}

TEST_F(RealProbes, BadRepliesAndAnUnpluggedAdapterHealAndDelayNoOtherBus) {
  const Broker broker;
  Recorder recorder(broker);
  const auto good = with_crc("\1" + float_registers({0.5, 4.25, 25}));
  const auto other = with_crc("\1" + float_registers({1, 9, 25}));
  const std::vector<std::string> bad{other.substr(0, 9), other.substr(0, 7) + "??" + other.substr(9), "",
                                     with_crc("\2" + float_registers({1, 9, 25})), std::string(300, '\x55')};
  std::atomic<bool> misbehave = false;
  std::atomic<std::size_t> turn = 0;
  const auto flaky = rtu_frames([&](const std::string& /*request*/) {
    const auto number = misbehave ? turn++ : 1;
    return number % 2 == 0 && number / 2 < bad.size() ? bad[number / 2] : good;
  });
  const ModbusTcpDevice hung([](int, int, const std::string&) { return std::nullopt; });
  plug("renke-rs-ldo", flaky, "sensor = 'flaky'\ninterval_s = 0.05\ntimeout_ms = 300");
  config.extra += probe_entry("renke-rs-ph", hung.url(), "sensor = 'hung'\ntimeout_ms = 10000");
  config.mqtt_url = broker.url();
  const Process drivers(pondwatch_command({"drivers", "--config", write_config(folder, config)}));
  const std::string topic = "pondwatch/farm/p1/telemetry";

  ASSERT_TRUE(recorder.wait_for(topic, "4.25"));
  misbehave = true;
  ASSERT_TRUE(wait_until([&] { return turn > 2 * bad.size() + 2; }));
  std::size_t faults = 0;
  std::size_t hung_messages = 0;
  for (const auto& message : recorder.messages(topic)) {
    EXPECT_THAT(summary(message.payload), testing::AnyOf("!", "temperature_c=25 do_mg_l=4.25"));
    (must(decode_reading(message.payload)).sensor == "hung" ? hung_messages : faults) +=
        summary(message.payload) == "!";
  }
  EXPECT_GE(faults, bad.size());
  EXPECT_LT(hung_messages, bad.size());

  devices.clear();
  ASSERT_TRUE(recorder.wait_for(topic, "cannot open"));
  devices.emplace_back(folder / "tty0", rtu_frames([](const std::string& /*request*/) {
                         return with_crc("\1" + float_registers({0.5, 3.75, 25}));
                       }));
  EXPECT_TRUE(recorder.wait_for(topic, "3.75"));
  drivers.kill();
}

}  // namespace
}  // namespace pondwatch::test
