#include "tests/service/feeding/closed_loop.hpp"

#include "drivers/simulator/pond.hpp"
#include "service/farm/feeding/reasons.hpp"
#include "tests/service/feeding/fed_pond.hpp"

namespace pondwatch::test {
namespace {

class LoopFarm {
 public:
  explicit LoopFarm(const LoopSetup& setup)
      : setup_(setup),
        pond_(fmt::format("species = 'whiteleg_shrimp'\nmeals = [{}]",
                          setup.meals == 4 ? "'06:00', '10:00', '14:00', '18:00'" : "'06:00', '18:00'")),
        species_(pond_.context().pond.species),
        truth_(
            {species_, sim::random_traits(species_, setup.kind, setup.seed), {}, {}, pond_.now.wall, {}, setup.seed}),
        random_(setup.seed + 1000) {
    pond_.predictor = setup.model;
    pond_.feeder_answers = true;
    pond_.stock(truth_.stock().count(), truth_.stock().mean_weight_g());
  }

  LoopDay run_day(int number) {
    const auto midnight = pond_.now.wall;
    auto& stock = truth_.stock();
    truth_.advance_to(midnight);
    if (number == setup_.trouble_day) stock.restock(stock.count() * (1 - setup_.dying), stock.mean_weight_g());
    if (number > 0 && number % 7 == 0) {
      pond_.enter(record::Weighing{stock.mean_weight_g() * (1 + 0.04 * random_.polar_normal())});
    }
    const bool off_feed = number == setup_.trouble_day || (setup_.trouble_day >= 0 && number == setup_.trouble_day + 1);
    LoopDay day;
    for (const auto& meal : pond_.context().pond.programme.front().meals) {
      feed(midnight + meal.start, off_feed ? setup_.appetite_left : 1, day);
      const auto alert = pond_.condition("appetite").message;
      if (!alert.empty() && alert != alert_) ++day.appetite_alerts;
      alert_ = alert;
    }
    pond_.run_for(midnight + 24h - pond_.now.wall);
    day.true_count = stock.count();
    day.shown_count = pond_.crop().count;
    return day;
  }

 private:
  void feed(Time time, double appetite_share, LoopDay& day) {
    truth_.advance_to(time);
    const auto water = truth_.read().value();
    pond_.set_water(water[Quantity::oxygen], water[Quantity::temperature].value());
    pond_.run_for(time - pond_.now.wall);
    const auto order = pond_.published.back();
    const double appetite_g = appetite_share * truth_.appetite_g(setup_.meals);
    const double eaten_g = truth_.feed(std::min(order.amount_g, appetite_g), setup_.meals);
    if (std::ranges::none_of(order.adjustments, feeding::reason::is_bad_water, &Adjustment::reason)) {
      day.appetite_g += appetite_g;
      day.given_g += order.amount_g;
      day.missed_by_g += std::abs(order.amount_g - appetite_g);
    }
    pond_.run_for(2h);
    if (++meals_ % setup_.tray_every != 0 || order.amount_g == 0) return;
    const double left_pct = 100 * (1 - eaten_g / order.amount_g);
    const double seen_pct = left_pct * (1 + 0.1 * random_.polar_normal()) + 5 * random_.polar_normal();
    pond_.enter(record::Tray{std::clamp(std::round(seen_pct), 0.0, 100.0)});
  }

  LoopSetup setup_;
  FedPond pond_;
  Species species_;
  sim::PondModel truth_;
  SeededRandom random_;
  int meals_ = 0;
  std::string alert_;
};

}  // namespace

std::vector<LoopDay> run_closed_loop(const LoopSetup& setup) {
  LoopFarm farm(setup);
  std::vector<LoopDay> days;
  days.reserve(setup.days);
  for (int day = 0; day < setup.days; ++day) days.push_back(farm.run_day(day));
  return days;
}

double given_share(const std::vector<LoopDay>& days, int from, int until) {
  double given_g = 0;
  double appetite_g = 0;
  for (int day = from; day < until; ++day) {
    given_g += days.at(day).given_g;
    appetite_g += days.at(day).appetite_g;
  }
  return given_g / appetite_g;
}

int appetite_alerts(const std::vector<LoopDay>& days, int from, int until) {
  int alerts = 0;
  for (int day = from; day < until; ++day) alerts += days.at(day).appetite_alerts;
  return alerts;
}

}  // namespace pondwatch::test
