// A crop's growth, feed and water as pictures.
#include <array>
#include <limits>
#include <map>

#include "service/farm/feeding/schedule.hpp"
#include "service/reports/crop_story.hpp"

namespace pondwatch::feeding {
namespace {

Chart chart_over_crop(const CropStory& story, std::string title, std::string unit) {
  Chart chart{.title = std::move(title)};
  chart.x.time = story.context.farm.zone;
  chart.y.label = std::move(unit);
  return chart;
}

Chart growth_chart(const CropStory& story) {
  Series weighed{
      story.text("series.weighed"), {{chart_x(story.summary.stocked_at), story.summary.stocked_weight_g}}, Mark::dots};
  for (const auto* stored : story.records.timeline().effective()) {
    if (!story.covers(time_of(*stored))) continue;
    const auto* weighing = body_as<record::Weighing>(*stored);
    const auto* harvest = body_as<record::Harvest>(*stored);
    if (weighing != nullptr) weighed.points.push_back({chart_x(time_of(*stored)), weighing->mean_weight_g});
    if (harvest != nullptr && harvest->final && harvest->mean_weight_g) {
      weighed.points.push_back({chart_x(time_of(*stored)), *harvest->mean_weight_g});
    }
  }
  Series assumed{story.text("series.assumed"), {}, Mark::dashed};
  for (const auto& meal : story.records.meals()) {
    if (story.covers(meal.command.time) && meal.command.inputs) {
      assumed.points.push_back({chart_x(meal.command.time), meal.command.inputs->mean_weight_g});
    }
  }
  auto chart = chart_over_crop(story, story.text("mean_weight"), "g");
  chart.series = {std::move(weighed), std::move(assumed)};
  return chart;
}

Chart feed_chart(const CropStory& story) {
  const auto& zone = story.context.farm.zone;
  std::map<Time, std::array<double, 3>> days_g;
  for (const auto& event : story.feedings()) {
    auto& [table_g, ordered_g, fed_g] = days_g[zone.to_utc(local_day(story.context, event.time))];
    table_g += event.order == nullptr ? 0 : event.order->command.table_g;
    ordered_g += event.ordered_g();
    fed_g += event.given_g();
  }
  auto chart = chart_over_crop(story, story.text("daily_feed"), "kg");
  chart.y.min = 0;
  chart.series = {{story.text("series.table"), {}, Mark::dashed},
                  {story.text("series.ordered"), {}, Mark::line},
                  {story.text("series.fed"), {}, Mark::dots}};
  for (const auto& [day, grams] : days_g) {
    for (std::size_t i = 0; i < grams.size(); ++i) chart.series[i].points.push_back({chart_x(day), grams.at(i) / 1000});
  }
  return chart;
}

Chart water_chart(const CropStory& story, std::span<const store::Sample> days, Quantity quantity) {
  constexpr double gap = std::numeric_limits<double>::quiet_NaN();
  auto chart = chart_over_crop(story, story.text("daily_water", {{"quantity", story.texts.label(quantity)}}),
                               quantity == Quantity::oxygen ? "mg/L" : "°C");
  chart.series = {{story.text("series.lowest"), {}, Mark::line_and_dots},
                  {story.text("series.highest"), {}, Mark::dashed}};
  for (std::size_t i = 0; i < days.size(); ++i) {
    const double x = chart_x(days[i].time - 12h);
    if (i > 0 && days[i].time - days[i - 1].time > 24h) {
      for (auto& series : chart.series) series.points.push_back({x, gap});
    }
    chart.series[0].points.push_back({x, days[i].of[quantity].min().value_or(gap)});
    chart.series[1].points.push_back({x, days[i].of[quantity].max().value_or(gap)});
  }
  if (const auto& under = story.context.pond.species.bands[quantity].under; under && quantity == Quantity::oxygen) {
    chart.rules.push_back({story.texts.label(Level::severe), under->back()});
  }
  return chart;
}

}  // namespace

void add_crop_charts(Report& report, const CropStory& story, std::span<const store::Sample> days) {
  report.chart(growth_chart(story));
  if (const auto feed = feed_chart(story); !feed.series.front().points.empty()) report.chart(feed);
  if (days.empty()) return;
  report.chart(water_chart(story, days, Quantity::oxygen)).chart(water_chart(story, days, Quantity::temperature));
}

}  // namespace pondwatch::feeding
