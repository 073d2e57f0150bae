#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <random>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/system/clock.hpp"
#include "tests/e2e/drivers/emulators.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

// Renke probes whose every answer spells a new number in its oxygen and temperature.
class CountingProbes {
 public:
  [[nodiscard]] std::string url() const { return device_.url(); }
  void fall_silent() { silent_ = true; }

  // The driver spools a reading before it asks for the next. One that was its last before a kill may never have
  // reached it, so that is not listed.
  [[nodiscard]] std::vector<int> surely_taken() const {
    const std::lock_guard lock(mutex_);
    return taken_;
  }

  static int number_of(double oxygen, double temperature) {
    return static_cast<int>(std::lround((oxygen - 5) * 100) + 400 * std::lround((temperature - 25) * 100));
  }

 private:
  std::optional<std::string> answer(int connection) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(last_connection_, silent_ ? 0 : connection) == connection) taken_.push_back(next_ - 1);
    if (silent_) return std::nullopt;
    const auto [high, low] = std::div(next_++, 400);
    return float_registers({1, 5 + static_cast<float>(low) / 100, 25 + static_cast<float>(high) / 100});
  }

  mutable std::mutex mutex_;
  std::atomic<bool> silent_ = false;
  std::vector<int> taken_;
  int next_ = 0;
  int last_connection_ = 0;
  ModbusTcpDevice device_{[this](int connection, int, const std::string&) { return answer(connection); }};
};

// How often the daemon has stored each number.
std::map<int, int> stored_numbers(const Path& config) {
  const auto rows = lines(run_pondwatch({"export", "readings", "--config", config}).out);
  std::map<int, int> counts;
  if (rows.empty()) return counts;
  const auto header = split(trim(rows.front()), ',');
  const auto column = [&](std::string_view title) { return std::ranges::find(header, title) - header.begin(); };
  for (const auto& row : std::span(rows).subspan(1)) {
    const auto cells = split(row, ',');
    const auto oxygen = parse_finite(cells.at(column("do_mg_l")));
    const auto temperature = parse_finite(cells.at(column("temperature_c")));
    if (oxygen && temperature) ++counts[CountingProbes::number_of(*oxygen, *temperature)];
  }
  return counts;
}

TEST(Delivery, CurrentReadingsGoFirstAfterAnOutage) {
  const TempFolder folder;
  const Broker broker;
  const CountingProbes probes;
  FarmConfig farm{.extra = probe_entry("renke-rs-ldo", probes.url(), "interval_s = 0.01")};
  farm.mqtt_url = fmt::format("tcp://127.0.0.1:{}", must(free_port()));
  {
    const Process offline(pondwatch_command({"drivers", "--config", write_config(folder, farm)}));
    ASSERT_TRUE(wait_until([&] { return probes.surely_taken().size() >= 20; }));
    offline.kill();
  }
  const Recorder recorder(broker);
  farm.mqtt_url = broker.url();
  const auto restarted = Clock().now().wall;
  const Process online(pondwatch_command({"drivers", "--config", write_config(folder, farm)}));
  const std::string topic = "pondwatch/farm/p1/telemetry";
  ASSERT_TRUE(recorder.wait_for(topic, [&](const MqttMessage& message) {
    const auto reading = must(decode_reading(message.payload));
    return reading.time < restarted && reading.seq == 19;
  }));
  EXPECT_GE(must(decode_reading(recorder.messages(topic).front().payload)).time, restarted);
  EXPECT_EQ(online.stop(), 0);
}

TEST(Delivery, TwentyThousandReadingsArriveOnceAcrossThirtyKills) {
  const TempFolder folder;
  Broker broker({.tuned = false});
  Recorder recorder(broker, {"pondwatch/farm/status", "pondwatch/farm/p1/telemetry"});
  CountingProbes probes;
  FarmConfig farm{
      .mqtt_url = broker.url(), .ponds = {}, .farm_keys = "salinity_ppt = 0", .extra = "[drivers]\nresend_s = 3\n"};
  for (int address = 1; address <= 50; ++address) {
    farm.ponds.push_back(fmt::format("p{}", address));
    farm.extra += probe_entry("renke-rs-ldo", probes.url(), fmt::format("address = {}\ninterval_s = 0.05", address),
                              farm.ponds.back());
  }
  const auto config = write_config(folder, farm);
  std::optional<Process> daemon(std::in_place, pondwatch_command({"serve", "--config", config}));
  std::optional<Process> drivers(std::in_place, pondwatch_command({"drivers", "--config", config}));

  // Each kill comes a random number of readings after they have begun to flow again.
  std::mt19937 random(1);
  const auto let_flow = [&](bool to_a_new_daemon) {
    const bool online = !to_a_new_daemon || recorder.wait_for("pondwatch/farm/status", "true");
    recorder.clear();
    const bool flowing = online && recorder.wait_for("pondwatch/farm/p1/telemetry");
    const auto enough = probes.surely_taken().size() + random() % 200;
    const bool flowed = flowing && wait_until([&] { return probes.surely_taken().size() >= enough; });
    recorder.clear();
    return flowed;
  };
  ASSERT_TRUE(let_flow(true));
  for (int round = 0; round < 10; ++round) {
    broker.kill();
    broker.restart();
    ASSERT_TRUE(let_flow(true));
    daemon->kill();
    daemon.emplace(pondwatch_command({"serve", "--config", config}));
    ASSERT_TRUE(let_flow(true));
    drivers->kill();
    drivers.emplace(pondwatch_command({"drivers", "--config", config}));
    ASSERT_TRUE(let_flow(false));
  }
  ASSERT_TRUE(wait_until([&] { return probes.surely_taken().size() >= 20'000; }, 3min));
  probes.fall_silent();

  const auto taken = probes.surely_taken();
  std::map<int, int> stored;
  const auto missing = [&] {
    return std::ranges::count_if(taken, [&](int number) { return !stored.contains(number); });
  };
  wait_until(
      [&] {
        stored = stored_numbers(config);
        return missing() == 0;
      },
      3min);
  EXPECT_EQ(missing(), 0) << "of " << taken.size();
  EXPECT_EQ(std::ranges::count_if(stored, [](const auto& entry) { return entry.second != 1; }), 0);
  RecordProperty("readings", static_cast<int>(taken.size()));
}

}  // namespace
}  // namespace pondwatch::test
