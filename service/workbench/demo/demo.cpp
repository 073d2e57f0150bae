#include "service/workbench/demo/demo.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "drivers/feeder/run.hpp"
#include "proto/mqtt/private_broker.hpp"
#include "proto/system/log.hpp"
#include "proto/system/signals.hpp"
#include "service/daemon/daemon.hpp"
#include "service/farm/feeding/wording.hpp"
#include "service/store/import.hpp"
#include "service/workbench/demo/demo_actors.hpp"

namespace pondwatch {
namespace demo {
namespace {

// These four are real time.
constexpr double unattended_seconds = 60;
constexpr Millis demo_tick = 20ms;
constexpr Millis start_up_limit = 60s;
constexpr Millis last_words = 500ms;  // For the daemon to answer the last reading of a log.

// These two are farm time.
constexpr Millis longest_step = 20s;
constexpr Millis noticed_pause = 6min;  // With the wait for the next report, a pond is then about to be unknown.

constexpr double demo_feeder_grams_per_second = 100;

class ScratchFolder {
 public:
  ScratchFolder() {
    auto pattern = (std::filesystem::temp_directory_path() / "pondwatch-demo-XXXXXX").string();
    if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error(file_error("create", pattern).message);
    path_ = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

// The daemon and the feeder controller, each on a thread until this ends.
class Services {
 public:
  Services(Daemon& daemon, Config config, const Clock& clock) : daemon_(daemon), config_(std::move(config)) {
    for (const auto& pond : config_.farm.ponds()) {
      config_.feeders.feeders.push_back(
          {.pond = pond.id, .grams_per_second = demo_feeder_grams_per_second, .max_run = 30min});
    }
    daemon_thread_ = std::jthread([this] {
      daemon_.run();
      ended_ = true;
    });
    feeder_thread_ = std::jthread([this, clock] {
      const auto result =
          run_feeder(config_.farm, config_.mqtt, config_.feeders, clock, stop_, [this] { feeder_ready_ = true; });
      if (!result) log::error("{}", result.error().message);
      ended_ = true;
    });
  }
  ~Services() {
    stop_ = true;
    daemon_.stop();
  }

  [[nodiscard]] bool ready() const { return feeder_ready_ && daemon_.online(); }
  [[nodiscard]] bool ended() const { return ended_; }

 private:
  Daemon& daemon_;
  Config config_;
  std::atomic<bool> stop_ = false;
  std::atomic<bool> feeder_ready_ = false;
  std::atomic<bool> ended_ = false;
  std::jthread daemon_thread_;
  std::jthread feeder_thread_;
};

Result<> check_demo_options(const DemoOptions& options) {
  if (options.speed && !(*options.speed >= 1 && *options.speed <= 20'000)) {
    return bad_input("--speed must be from 1 to 20000");
  }
  if (options.seconds && !(*options.seconds >= 0)) return bad_input("--duration must be 0 or more seconds");
  for (const int port : {options.mqtt_port, options.http_port}) {
    if (port < 0 || port > 65535) return bad_input("a port must be from 0 to 65535, not {}", port);
    if (port != 0 && port_is_open(port)) return fail("port {} is in use; choose another, or 0 for a free one", port);
  }
  return {};
}

void introduce(const Scenario& scenario, const Daemon& daemon, int mqtt_port, double seconds) {
  std::cout << fmt::format("{}, at {:g} times real speed.\n\n", scenario.about, scenario.speed);
  for (const auto& pond : scenario.ponds) {
    const auto stock = pond.stocking ? fmt::format(" ({} of {} g)", feeding::figure(pond.stocking->count),
                                                   feeding::figure(pond.stocking->mean_weight_g))
                                     : "";
    std::cout << fmt::format("  {}: {}{}\n", pond.id, pond.about, stock);
  }
  if (scenario.made_up_table) {
    std::cout << fmt::format(
        "\n{} has no feed table, so this one is made up for the demo: {:g}% of the biomass a day.\n"
        "A farm has to enter its feed mill's.\n",
        scenario.species, made_up_feed_pct);
  }
  std::cout << fmt::format(
                   "\nDashboard: {}\nMessages:  mosquitto_sub -h 127.0.0.1 -p {} -v -t 'pondwatch/#'\n{}\n\n",
                   daemon.dashboard_url().value_or("not available"), mqtt_port,
                   seconds > 0 ? fmt::format("Runs for {:g} s; Ctrl-C stops it sooner.", seconds) : "Ctrl-C stops it.")
            << std::flush;
}

Result<> play(Scenario& scenario, const Services& services, const MqttSettings& mqtt, const Clock& clock,
              double seconds, const std::atomic<bool>& interrupted) {
  Narrator narrator(std::cout, scenario.zone);
  DemoActors actors(scenario, mqtt, narrator);
  const Clock real;
  while (!interrupted && !(services.ready() && actors.connected())) {
    if (services.ended() || real.now().steady > start_up_limit)
      return fail("the demo's daemon or feeder did not start");
    std::this_thread::sleep_for(demo_tick);
  }
  actors.stock_ponds();
  const auto running = [&] {
    return !interrupted && std::cout && (seconds == 0 || to_seconds(real.now().steady) < seconds);
  };
  std::optional<Millis> logs_ended;
  auto stepped_at = clock.now().wall;
  while (running() && (!logs_ended || real.now().steady - *logs_ended < last_words)) {
    if (services.ended()) return fail("the demo's daemon or feeder stopped");
    const auto now = clock.now().wall;
    if (now - stepped_at > noticed_pause) narrator.tell_pause(now, now - stepped_at);
    stepped_at = now;
    actors.step(now);
    if (!logs_ended && actors.out_of_readings()) logs_ended = real.now().steady;
    std::this_thread::sleep_for(std::min<std::chrono::microseconds>(demo_tick, clock.real(longest_step)));
  }
  narrator.sum_up(clock.now().steady, actors.readings_sent());
  return {};
}

}  // namespace
}  // namespace demo

Result<> run_demo(const DemoOptions& options) {
  PONDWATCH_TRY(demo::check_demo_options(options));
  auto scenario = PONDWATCH_TRY(demo::make_scenario(options, Clock().now().wall));
  const double seconds = options.seconds.value_or(::isatty(STDOUT_FILENO) != 0 ? 0 : demo::unattended_seconds);

  std::atomic<bool> interrupted = false;
  const SignalWatcher signals([&] { interrupted = true; });
  const demo::ScratchFolder folder;
  const auto broker = PONDWATCH_TRY(PrivateBroker::start(folder.path(), {.port = options.mqtt_port}));
  const auto file = folder.path() / "demo.toml";
  PONDWATCH_TRY(write_file(file, demo::config_text(scenario, broker.url(), options.http_port)));
  const auto config = PONDWATCH_TRY(load_config(file));
  for (const auto& pond : scenario.ponds) {
    if (!pond.history.empty())
      PONDWATCH_TRY(store::import_history(config.farm.data_dir, {pond.id, "demo"}, pond.history, scenario.start));
  }

  log::set_threshold(log::Severity::warning);
  const Clock clock(scenario.start, scenario.speed);
  const auto daemon =
      PONDWATCH_TRY(Daemon::start(config, {.clock = clock, .built = scenario.start - 24h, .log_alerts = false}));
  const demo::Services services(*daemon, config, clock);
  demo::introduce(scenario, *daemon, broker.port(), seconds);
  return demo::play(scenario, services, config.mqtt, clock, seconds, interrupted);
}

}  // namespace pondwatch
