#pragma once

#include <deque>

#include "tests/service/safety/world/scene.hpp"

namespace safety {

// One message of a probe. Without a number, it says that the probe has failed.
struct Sent {
  std::string sensor;
  Moment measured{};
  std::optional<Moment> stamp;  // By its own clock.
  std::optional<int> boot;
  long seq = 0;
  std::optional<double> number;
  double truth = 0;
  bool percent = false;
  bool stuck = false;
};

// An oxygen probe with its logger. Its faults of value, clock and sequence come and go apart from each other.
class Probe {
 public:
  struct Surroundings {
    double oxygen = 0;
    double next_pond = 0;
    bool has_power = true;
    bool box_listens = true;
  };

  Probe(std::string pond, std::string name, Scene& scene);

  // One step. Adds what reaches the box.
  void advance(const Surroundings& around, std::vector<Sent>& sent);
  void fail_soon();
  void repair() { fault_until_ = std::min(fault_until_, scene_.now); }
  void lift_until(Moment until) { lifted_until_ = until; }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Span gap() const { return gap_ * batch_; }
  [[nodiscard]] double last_number() const { return last_number_; }

 private:
  enum class Fault : std::uint8_t {
    none,
    dead,
    cut_off,
    failing,
    stuck,
    nearly_stuck,
    drifting,
    fouled,
    percent,
    misplaced
  };

  void choose_model();
  void change_fault();
  void change_clock();
  void upset_sequence();
  [[nodiscard]] std::optional<double> measure(const Surroundings& around);
  void upload(std::vector<Sent>& sent);

  Scene& scene_;
  std::string pond_;
  std::string name_;
  Span gap_{};
  int batch_ = 1;  // Readings in one upload.
  double resolution_ = 0.01;
  bool dated_ = true;
  bool numbered_ = true;
  bool spools_ = false;  // Keeps what it could not send.
  bool on_battery_ = false;

  Moment due_{};
  long measured_ = 0;
  long seq_ = 0;
  int boot_ = 0;
  double last_number_ = 7;
  std::deque<Sent> unsent_;
  std::deque<Sent> lately_sent_;
  bool resends_ = false;

  Fault fault_ = Fault::none;
  double fault_size_ = 0;
  Moment fault_from_{};
  Moment fault_until_;  // Without a fault, when the next begins.
  Moment lifted_until_{};
  Span clock_error_{};
  std::optional<Moment> clock_stopped_at_;
  Moment clock_changes_at_;
  Moment sequence_upset_at_;
};

}  // namespace safety
