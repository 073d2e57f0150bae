// What people enter about a pond.
#include <algorithm>

#include "tests/service/safety/world/people.hpp"

namespace safety {
namespace {

namespace record = pondwatch::record;
using pondwatch::Verdict;

constexpr record::Stocking usual_crop{100'000, 15};
constexpr double usual_crop_kg = 1500;

}  // namespace

People::People(std::deque<TruePond>& ponds, Box& box, Checker& checker, Scene& scene)
    : ponds_(ponds), box_(box), checker_(checker), scene_(scene) {
  for (const auto& pond : ponds) {
    chores_.push_back({.false_harvest = scene.next_trouble(400h),
                       .maintenance = scene.next_trouble(96h),
                       .calibration = scene.next_trouble(150h),
                       .measuring = scene.next_trouble(48h),
                       .round = pond.facts.rounds.empty() ? Moment::max() : next_round(pond.facts)});
  }
}

void People::note_restore() {
  for (auto& chores : chores_) chores.crop_is_on_record = false;
}

void People::do_chores(std::size_t pond) {
  auto& chores = chores_[pond];
  const auto now = scene_.now;
  if (now >= chores.crop) change_crop(pond);
  if (now >= chores.false_harvest) harvest_falsely(pond);
  if (now >= chores.look_at_crop) {
    chores.look_at_crop = now + scene_.dice.span(2h, 24h);
    // Only a pond that was really declared empty. One that the product wrongly takes for dry has to stay a fault.
    if (ponds_[pond].has_animals && checker_.pond(pond).declared_empty()) stock(pond);
  }
  if (now >= chores.maintenance) maintain(pond);
  if (now >= chores.put_back) {
    chores.put_back = Moment::max();
    box_.enter(pond, record::Maintenance{chores.lifted.empty() ? std::nullopt : std::optional(chores.lifted), 0});
    checker_.pond(pond).maintain(chores.lifted, 0s, checker_.now());
  }
  if (now >= chores.calibration) calibrate(pond);
  if (now >= chores.measuring) {
    chores.measuring = scene_.next_trouble(48h);
    measure(pond);
  }
  if (now >= chores.round) {
    chores.round = next_round(ponds_[pond].facts);
    !scene_.calm&& scene_.dice.chance(0.1) ? scene_.count("round missed", ponds_[pond].facts.id) : measure(pond);
  }
}

void People::change_crop(std::size_t pond) {
  auto& has_animals = ponds_[pond].has_animals;
  has_animals = !has_animals;
  chores_[pond].crop = has_animals ? scene_.next_trouble(400h) : scene_.now + scene_.dice.span(2h, 48h);
  if (has_animals) return stock(pond);
  const record::Harvest harvest{usual_crop_kg, std::nullopt, true};
  if (box_.enter(pond, harvest) == Verdict::questioned) box_.enter(pond, harvest, true);
  checker_.pond(pond).declare_empty();
  scene_.count("harvest", ponds_[pond].facts.id);
}

void People::stock(std::size_t pond) {
  auto crop = usual_crop;
  const bool mistyped = !scene_.calm && scene_.dice.chance(0.2);
  if (mistyped) crop.count *= 1000;
  chores_[pond].crop_is_on_record = box_.enter(pond, crop) == Verdict::accepted;
  checker_.pond(pond).declare_stocked(checker_.now());
  scene_.count(mistyped ? "stocking mistyped" : "stocking", ponds_[pond].facts.id);
}

// A few kilograms entered as the final harvest. Some people confirm it when asked, and nothing can know better.
void People::harvest_falsely(std::size_t pond) {
  auto& dice = scene_.dice;
  chores_[pond].false_harvest = scene_.next_trouble(400h);
  if (!ponds_[pond].has_animals || !chores_[pond].crop_is_on_record) return;
  const bool confirmed = dice.chance(0.25);
  box_.enter(pond, record::Harvest{dice.between(0.01, 0.3) * usual_crop_kg, std::nullopt, true}, confirmed);
  if (confirmed) checker_.pond(pond).declare_empty();
  scene_.count(confirmed ? "false harvest, confirmed" : "false harvest", ponds_[pond].facts.id);
}

void People::maintain(std::size_t pond) {
  auto& dice = scene_.dice;
  auto& chores = chores_[pond];
  auto& probes = ponds_[pond].probes;
  chores.maintenance = scene_.next_trouble(96h);
  if (probes.empty()) return;
  const auto sensor = dice.chance(0.5) ? "" : probes[dice.below(probes.size())].name();
  const auto span = dice.span(10min, 24h);
  const record::Maintenance body{sensor.empty() ? std::nullopt : std::optional(sensor), 1.0 * span / 1min};
  if (dice.chance(0.1)) {
    box_.enter(pond, body, false, -18h);
    return scene_.count("maintenance misdated", ponds_[pond].facts.id);
  }
  box_.enter(pond, body);
  checker_.pond(pond).maintain(sensor, span, checker_.now());
  const auto work = std::min(span, dice.span(5min, 1h));
  for (auto& probe : probes) {
    if (sensor.empty() || probe.name() == sensor) probe.lift_until(scene_.now + work);
  }
  chores.lifted = sensor;
  chores.put_back = dice.chance(0.6) ? scene_.now + work : Moment::max();
  scene_.count("maintenance", fmt::format("{} '{}' for {} s", ponds_[pond].facts.id, sensor, span.count()));
}

// Against the true water, against a wrong guess, or with two points that bend the low end. A later one removes it.
void People::calibrate(std::size_t pond) {
  auto& dice = scene_.dice;
  auto& [facts, water, probes, has_animals] = ponds_[pond];
  chores_[pond].calibration = scene_.next_trouble(100h);
  if (probes.empty()) return;
  const auto& probe = probes[dice.below(probes.size())];
  record::Calibration body{probe.name()};
  Correction correction;
  if (const auto kind = dice.below(5); kind < 2) {
    const double actual = std::max(water.oxygen() + (kind == 0 ? 0 : dice.between(-1, 3)), 0.0);
    body.points = {{probe.last_number(), actual}};
    correction.offset = actual - probe.last_number();
  } else if (kind == 2) {
    const double actual = dice.between(6.5, 8.5);
    body.points = {{7, actual}, {10, 10}};
    correction.slope = (10 - actual) / 3;
    correction.offset = 10 - 10 * correction.slope;
  }
  if (box_.enter(pond, body, dice.chance(0.3)) != Verdict::accepted) return;
  checker_.pond(pond).calibrate(probe.name(), correction);
  scene_.count("calibration",
               fmt::format("{} {} x{} {:+}", facts.id, probe.name(), correction.slope, correction.offset));
}

void People::measure(std::size_t pond) {
  auto& dice = scene_.dice;
  const double truth = ponds_[pond].water.oxygen();
  const double number = std::max(std::round(truth * 10 + dice.between(-1, 1)), 1.0) / 10;
  const auto age = !scene_.calm && dice.chance(0.3) ? dice.span(1min, 1h) : 0s;
  if (dice.chance(0.5)) {
    record::HandReading body;
    body.values[pondwatch::Quantity::oxygen] = number;
    box_.enter(pond, body, false, age);
  } else {
    const auto typed_time = age == 0s ? std::nullopt : std::optional(scene_.now + box_.clock_error() - age);
    box_.send(pond, {.sensor = "hand", .stamp = typed_time, .number = number});
  }
  checker_.pond(pond).take(
      Report{.sensor = "hand", .age = age, .taken = scene_.now - age, .number = number, .truth = truth},
      checker_.now());
  scene_.count("hand reading", fmt::format("{} {} aged {} s", ponds_[pond].facts.id, number, age.count()));
}

Moment People::next_round(const PondFacts& pond) {
  const auto lateness = scene_.dice.span(1min, scene_.calm ? 25min : 80min) - 10min;
  for (Moment midnight = std::chrono::floor<std::chrono::days>(scene_.now);; midnight += 24h) {
    for (const auto round : pond.rounds) {
      if (midnight + round > scene_.now + 10min) return midnight + round + lateness;
    }
  }
}

}  // namespace safety
