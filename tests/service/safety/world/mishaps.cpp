#include "tests/service/safety/world/mishaps.hpp"

#include <utility>

namespace safety {

Mishaps::Mishaps(Box& box, People& people, Checker& checker, Scene& scene)
    : box_(box),
      people_(people),
      checker_(checker),
      scene_(scene),
      next_(scene.dice.wait(36h)),
      has_clock_battery_(scene.dice.chance(0.5)) {}

void Mishaps::advance() {
  const auto now = scene_.now;
  if (box_.clock_error() != 0s) checker_.box_clock_is_wrong();
  if (!box_.running()) {
    if (now >= start_at_) start_box();
  } else if (now >= clock_right_at_) {
    clock_right_at_ = Moment::max();
    box_.set_clock_error(0s);
  } else if (now >= crash_at_) {
    crash_at_ = Moment::max();
    scene_.count("daemon crash", "box");
    stop_box(false, step);
  } else if (now >= restore_at_) {
    restore_at_ = Moment::max();
    scene_.count("backup restored", "box");
    stop_box(true, scene_.dice.span(step, 20min));
    box_.restore();
    checker_.restored(box_.clock_error());
    people_.note_restore();
  } else if (now >= next_) {
    next_ = now + scene_.dice.wait(36h);
    begin();
  }
}

void Mishaps::begin() {
  auto& dice = scene_.dice;
  const auto now = scene_.now;
  const auto kind = scene_.calm ? 0 : dice.below(6);
  if (kind == 0) {
    scene_.count("daemon restart", "box");
    stop_box(true, scene_.calm ? step : dice.span(step, 1h));
  } else if (kind == 1) {
    box_.save();  // As the daemon does with each sample.
    crash_at_ = now + dice.span(step, 2min);
  } else if (kind == 2) {
    scene_.trace("box is backed up");
    box_.back_up();
    checker_.backed_up(box_.clock_error());
    restore_at_ = now + dice.span(10min, 48h);
  } else if (kind == 3) {
    const auto error = dice.span(1min, 24h);
    const bool ahead = dice.chance(0.5);
    scene_.count(ahead ? "box clock ahead" : "box clock behind", "box");
    box_.set_clock_error(ahead ? error : -error);
    clock_right_at_ = now + dice.span(10min, 24h);
  } else {
    power_back_at_ = now + dice.span(2min, 10h);
    reboots_ = kind == 4;
    scene_.count(reboots_ ? "power cut, box too" : "power cut", "box");
    if (reboots_) stop_box(true, power_back_at_ - now + step);
  }
}

void Mishaps::stop_box(bool saving, Span off_for) {
  box_.stop(saving);
  checker_.box_stopped();
  stopped_at_ = scene_.now;
  start_at_ = scene_.now + off_for;
}

void Mishaps::start_box() {
  // Without a battery, its clock stands still while it is off, until a time server is reached.
  const bool clock_stood = reboots_ && !has_clock_battery_;
  if (clock_stood) {
    scene_.count("box clock stopped", "box");
    box_.set_clock_error(box_.clock_error() - (scene_.now - stopped_at_));
    clock_right_at_ = scene_.now + scene_.dice.span(step, 12h);
  }
  scene_.trace("box starts");
  checker_.box_started(!clock_stood);
  box_.start(std::exchange(reboots_, false));
}

}  // namespace safety
