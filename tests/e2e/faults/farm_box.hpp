#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "service/store/reader.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {

// A real daemon and broker for the ponds p1, p2 and p3, and a client that plays their sensors and operators.
// However the daemon ends, a sanitizer's report in its output fails the test.
class FarmBox {
 public:
  explicit FarmBox(const BrokerOptions& options = {});
  ~FarmBox();

  void launch(Environment environment = {});
  // Returns once it has subscribed.
  void start(const Environment& environment = {});
  void stop();
  void kill();
  // Kills it and leaves only what it has synced. It has to have run on faulty_disk().
  void cut_power();

  [[nodiscard]] Environment faulty_disk(Millis sync_takes = 0ms) const;
  void set_disk_full(bool full) const;
  // Its wall clock is then the real one plus the last offset set.
  [[nodiscard]] Environment faulty_clock() const;
  void set_clock_offset(Millis offset) const;

  void save_config() const { write_config(folder, config); }
  // Stocks p1, with good water. It has no meals yet.
  void stock();
  // Saves a config with one meal a day, which is due now.
  void schedule_meal();

  // Has no time and no sequence number.
  void send_oxygen(std::string_view pond, double mg_l);
  // Good water from p1's sensor "sonde", as a driver sends it.
  void send_numbered(std::int64_t seq);
  void send_numbered(std::int64_t first, std::int64_t last);
  Receipt send_record(std::string_view pond, std::string_view fields);
  // Returns once everything sent so far has been handled and, if the disk allows it, synced.
  void settle();

  // The first such alert, already heard or still to come. Throws without one.
  Alert await_water_alarm(std::string_view pond) const;
  Alert await_system_alert(std::string_view cause, AlertEvent event = AlertEvent::raised) const;
  void await_meal() const;
  // Returns once the daemon has had the chance to order any meal that is due, however slowly it runs. It counts
  // the reports that the daemon's loop makes to systemd's watchdog, one a second.
  void await_feeding_turn() const;
  // Every amount above zero that has been ordered, by meal.
  [[nodiscard]] std::map<std::string, std::set<double>> doses() const;
  void expect_one_dose() const;
  [[nodiscard]] std::set<std::int64_t> acknowledged() const;

  [[nodiscard]] store::Reader reader() const { return must(store::Reader::open(data())); }
  // Of p1's sonde, sorted, and with any repeats.
  [[nodiscard]] std::vector<std::int64_t> stored_numbers() const;
  // That the raw readings are 1 to `last`, each once, and that the samples count each raw reading once.
  void expect_stored(std::int64_t last) const;
  [[nodiscard]] Path data() const { return folder / "data"; }
  [[nodiscard]] Path database() const { return store::database_path(data()); }
  [[nodiscard]] std::string config_file() const { return folder / "farm.toml"; }

  TempFolder folder;
  Broker broker;
  Recorder client;
  FarmConfig config;
  std::optional<Process> daemon;

 private:
  Alert await_alert(std::string_view what, const std::function<bool(const Alert&)>& match) const;
  void bury();

  std::string numbered_reading(std::int64_t seq);

  int records_sent_ = 0;
  std::mutex reading_times_mutex_;
  std::map<std::int64_t, Time> reading_times_;
};

// Calls `send` with 1, 2, 3... from its own thread, a few hundred times a second.
class SensorStream {
 public:
  explicit SensorStream(std::function<void(std::int64_t)> send);

  void await_more(std::int64_t count) const;
  // Returns the last number sent.
  std::int64_t finish();

 private:
  std::atomic<std::int64_t> sent_ = 0;
  std::jthread thread_;
};

}  // namespace pondwatch::test
