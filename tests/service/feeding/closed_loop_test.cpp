#include "tests/service/feeding/closed_loop.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "models/feed/feed_model.hpp"

namespace pondwatch::test {
namespace {

constexpr int loop_crops = 20;

// Over the seeds, troubles come on days 10 to 22 and take from 30 to 70% of the pond, or 50 to 100% of its appetite.
LoopSetup with_die_off(LoopSetup setup) {
  setup.trouble_day = 10 + static_cast<int>(setup.seed % 13);
  setup.dying = 0.3 + 0.4 * static_cast<double>(setup.seed % loop_crops) / (loop_crops - 1);
  setup.days = setup.trouble_day + 17;
  return setup;
}

LoopSetup with_lost_appetite(LoopSetup setup) {
  setup.trouble_day = 10 + static_cast<int>(setup.seed % 13);
  setup.appetite_left = 0.5 * static_cast<double>(setup.seed % loop_crops) / (loop_crops - 1);
  setup.days = setup.trouble_day + 11;
  return setup;
}

struct LoopFigures {
  std::vector<double> healthy;       // Given over wanted: in the whole crop,
  std::vector<double> die_off;       // in the two weeks from the fourth day,
  std::vector<double> day_four;      // on that day,
  std::vector<double> recovered;     // and on the seventh to ninth days after the appetite has come back.
  std::vector<double> shown;         // The count that is shown at the end of a die-off's run, over the true one.
  int healthy_days_with_losses = 0;  // On which the count that is shown is under four fifths of the true one.
  int crops_with_two_alerts = 0;
  int false_alerts = 0;
  int alerts_in_time = 0;
  int back_in_a_week = 0;  // To nine tenths of the appetite.
  double appetite_g = 0;
  double missed_by_g = 0;
};

LoopFigures loop_figures(LoopSetup setup, int crops) {
  LoopFigures figures;
  for (int crop = 0; crop < crops; ++crop, ++setup.seed) {
    const auto healthy = run_closed_loop(setup);
    figures.healthy.push_back(given_share(healthy, 0, setup.days));
    figures.crops_with_two_alerts += appetite_alerts(healthy, 0, setup.days) > 1 ? 1 : 0;
    figures.false_alerts += appetite_alerts(healthy, 0, setup.days);
    for (const auto& day : healthy) {
      figures.healthy_days_with_losses += day.shown_count < 0.8 * day.true_count ? 1 : 0;
      figures.appetite_g += day.appetite_g;
      figures.missed_by_g += day.missed_by_g;
    }
    const int day = with_die_off(setup).trouble_day;
    const auto dying = run_closed_loop(with_die_off(setup));
    figures.die_off.push_back(given_share(dying, day + 3, day + 17));
    figures.day_four.push_back(given_share(dying, day + 3, day + 4));
    figures.shown.push_back(dying.back().shown_count / dying.back().true_count);
    figures.alerts_in_time += std::min(appetite_alerts(dying, day, day + 3), 1);
    const auto off_feed = run_closed_loop(with_lost_appetite(setup));
    figures.recovered.push_back(given_share(off_feed, day + 8, day + 11));
    bool is_back = false;
    for (int back = day + 2; back < day + 9; ++back) is_back = is_back || given_share(off_feed, back, back + 1) >= 0.9;
    figures.back_in_a_week += is_back ? 1 : 0;
  }
  return figures;
}

std::string spread_of(std::vector<double> shares) {
  std::erase_if(shares, [](double share) { return !std::isfinite(share); });
  std::ranges::sort(shares);
  const auto within = std::ranges::count_if(shares, [](double share) { return std::abs(share - 1) <= 0.1; });
  return fmt::format("{:.2f}/{:.2f}/{:.2f} ({})", shares.front(), shares[shares.size() / 2], shares.back(), within);
}

void print_figures(std::string_view name, const LoopFigures& figures) {
  fmt::print(
      "{}: healthy {}, meal error {:.1f}%, false alerts {} ({} crops with two or more), {} days of false losses; "
      "die-off {}, day 4 {}, alerted {}, count {}; "
      "back in a week {}, then {}\n",
      name, spread_of(figures.healthy), 100 * figures.missed_by_g / figures.appetite_g, figures.false_alerts,
      figures.crops_with_two_alerts, figures.healthy_days_with_losses, spread_of(figures.die_off),
      spread_of(figures.day_four), figures.alerts_in_time, spread_of(figures.shown), figures.back_in_a_week,
      spread_of(figures.recovered));
}

TEST(ClosedLoop, TwentyCropsGetWhatTheyWantThroughDieOffsAndLostAppetite) {
  const auto model = builtin_feed_model().value();
  const auto figures = loop_figures({.model = model.get()}, loop_crops);
  print_figures("4 meals", figures);
  for (int crop = 0; crop < loop_crops; ++crop) {
    EXPECT_NEAR(figures.healthy[crop], 1, 0.1) << crop;
    EXPECT_NEAR(figures.die_off[crop], 1, 0.1) << crop;
  }
  EXPECT_EQ(figures.back_in_a_week, loop_crops);
  EXPECT_EQ(figures.alerts_in_time, loop_crops);
  EXPECT_EQ(figures.crops_with_two_alerts, 0);
}

// The figures of the docs, on other seeds and other farms. Each is least/median/most, and how many are within 10%.
TEST(ClosedLoop, DISABLED_Survey) {
  const auto model = builtin_feed_model().value();
  const char* first_seed = std::getenv("PONDWATCH_SEED");  // NOLINT(concurrency-mt-unsafe)
  const std::uint64_t seed = first_seed != nullptr ? std::stoull(first_seed) : 1001;
  const std::vector<std::pair<std::string, LoopSetup>> farms{
      {"4 meals", {.seed = seed}},
      {"2 meals", {.seed = seed, .meals = 2}},
      {"4 meals, one tray a day", {.seed = seed, .tray_every = 4}},
      {"4 meals, green water", {.seed = seed, .kind = sim::PondKind::green}}};
  for (auto [name, setup] : farms) {
    print_figures(name + ", rules alone", loop_figures(setup, 100));
    setup.model = model.get();
    const auto figures = loop_figures(setup, 100);
    print_figures(name, figures);
    EXPECT_GT(figures.alerts_in_time, 0);
  }
}

}  // namespace
}  // namespace pondwatch::test
