#pragma once

#include <deque>

#include "tests/service/safety/world/box.hpp"
#include "tests/service/safety/world/true_water.hpp"

namespace safety {

struct TruePond {
  PondFacts facts;
  TrueWater water;
  std::vector<Probe> probes;
  bool has_animals = false;
};

// The farm's workers, who mean well and are careless. They tell the checker what they have done.
class People {
 public:
  People(std::deque<TruePond>& ponds, Box& box, Checker& checker, Scene& scene);

  // One step, while the box runs.
  void advance();
  // What they entered since the backup is gone.
  void note_restore();

 private:
  // When each chore of one pond is next done.
  struct Chores {
    Moment crop{};
    Moment false_harvest;
    Moment maintenance;
    Moment calibration;
    Moment measuring;
    Moment round = Moment::max();
    Moment put_back = Moment::max();
    Moment look_at_crop{};
    std::string lifted;
    bool crop_is_on_record = false;
  };
  // Someone has seen a card, and is yet to press its button.
  struct Reply {
    Card card;
    Moment at;
    bool from_dashboard = false;
  };

  void do_chores(std::size_t pond);
  void change_crop(std::size_t pond);
  void stock(std::size_t pond);
  void harvest_falsely(std::size_t pond);
  void maintain(std::size_t pond);
  void calibrate(std::size_t pond);
  void measure(std::size_t pond);
  [[nodiscard]] Moment next_round(const PondFacts& pond);

  void look_at_cards();
  void press(const Reply& reply);
  void go_to_pond(const Card& card);

  std::deque<TruePond>& ponds_;
  Box& box_;
  Checker& checker_;
  Scene& scene_;
  std::vector<Chores> chores_;
  std::vector<Reply> replies_;
  Moment look_at_{};
};

}  // namespace safety
