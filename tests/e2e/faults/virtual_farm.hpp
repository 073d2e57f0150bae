#pragma once

#include <deque>
#include <map>
#include <random>

#include "drivers/simulator/pond.hpp"
#include "service/daemon/engine.hpp"
#include "service/daemon/inbox.hpp"
#include "service/notify/notice_file.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {

// What the people, drivers and feeders of a farm hear from the daemon. It fails the test on a broken promise.
class FarmWitness {
 public:
  void hear(const Alert& alert);
  // Whether the feeder should give it, which it does once for each id.
  bool hear(const std::string& pond, const FeedCommand& command, Time true_time);
  void note_confirmed(const std::string& pond, std::int64_t seq) { unchecked_[{pond, seq}] = 0; }

  [[nodiscard]] bool oxygen_alarm(std::string_view pond) const;
  // Of any kind, the whole farm's included.
  [[nodiscard]] bool loud_alert(std::string_view pond) const;
  // That each reading confirmed since the last call is stored exactly once.
  void check_readings(const store::Reader& reader);

  std::int64_t meals = 0;
  std::int64_t readings = 0;

 private:
  struct Dose {
    FeedCommand command;
    Time true_time;
  };
  std::map<std::string, Alert> open_;
  std::map<std::string, Dose> last_dose_;
  std::map<std::pair<std::string, std::int64_t>, int> unchecked_;
};

// Simulated ponds, drivers, feeders and a broker around the daemon's real core, engine, journal and database.
class VirtualFarm {
 public:
  VirtualFarm(int ponds, std::uint64_t seed);

  void run_day(bool with_restarts);

  FarmWitness witness;
  std::map<std::string_view, int> faults;
  std::int64_t severe_readings = 0;
  std::int64_t rings = 0;

 private:
  struct Spooled {
    std::string payload;
    bool has_values = false;
    std::optional<Time> sent;
  };
  struct Station {
    std::string id;
    bool on_box_clock = false;  // Otherwise its own is right.
    std::optional<sim::PondModel> pond;
    std::map<std::int64_t, Spooled> spool;  // Until the daemon acknowledges them.
    std::int64_t seq = 0;
    Time radio_back;
    bool reported_severe = false;  // In this tick.
    int severe_unalarmed = 0;
    Millis suffocating_for{};
    Millis alarmed_unrung_for{};
  };

  int roll(int sides) { return static_cast<int>(dice_() % static_cast<unsigned>(sides)); }
  [[nodiscard]] LoopTime loop_time() const;
  [[nodiscard]] bool broker_up() const { return time_ >= broker_back_; }

  void start_crops();
  void tick(bool with_restarts);
  void cause_fault(bool with_restarts);
  void start_daemon();
  void end_daemon(std::string_view how);
  void run_driver(Station& station);
  void send(std::string_view pond, Channel channel, std::string payload);
  void journal_queue();
  void take_paging(const notify::Paging& paging, const notify::Memory& memory);
  bool take_published(const MqttMessage& message, const MqttClient::Delivered& delivered);
  void check_alarms(Station& station);

  TempFolder folder_;
  std::shared_ptr<const Config> config_;
  Models models_;
  std::mt19937_64 dice_;
  std::deque<Station> stations_;
  std::map<std::string, std::pair<std::string, std::string>> records_;  // Without a receipt yet: pond and payload.
  std::vector<MqttMessage> queue_;                                      // The broker's, for the daemon.

  int day_ = 0;
  int runs_ = 0;
  Time time_;  // The true one.
  Time started_;
  Time daemon_back_;
  Time broker_back_;
  Time clock_right_at_;
  Millis clock_error_{};
  std::optional<notify::NoticeFile> notice_file_;
  std::optional<Inbox> inbox_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace pondwatch::test
