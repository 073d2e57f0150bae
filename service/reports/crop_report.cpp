#include "service/reports/crop_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "proto/types/alert.hpp"
#include "service/farm/feeding/wording.hpp"
#include "service/farm/records/pond_records.hpp"
#include "service/farm/records/record_words.hpp"
#include "service/reports/report.hpp"

namespace pondwatch {
namespace feeding {
namespace {

constexpr std::size_t most_incidents_read = 100'000;

// One crop, and the language to tell of it in.
struct CropStory {
  const PondContext& context;
  const PondRecords& records;
  const CropTimeline::Crop& crop;
  const CropSummary& summary;
  const Texts& texts;
  Time end;  // The crop's, or now.

  // The string "crop.<key>".
  [[nodiscard]] std::string text(std::string_view key, Texts::Fields fields = {}) const {
    return texts(fmt::format("crop.{}", key), fields);
  }
  [[nodiscard]] std::string when(Time time) const { return context.farm.zone.format(time); }
  [[nodiscard]] bool covers(Time time) const { return time >= summary.stocked_at && time <= crop.until; }
};

std::string in_decimals(std::optional<double> value, int decimals, std::string_view unit = "") {
  return value ? fmt::format("{:.{}f}{}", *value, decimals, unit) : "–";
}

std::vector<KeyFigure> crop_figures(const CropStory& story) {
  const auto& crop = story.summary;
  const auto unconfirmed = story.text("note.unconfirmed", {{"amount", mass(crop.unconfirmed_kg * 1000)}});
  const auto as_ordered = story.text("note.as_ordered", {{"value", in_decimals(crop.feed_conversion_as_ordered, 2)}});
  return {
      {story.text("stocked"), figure(crop.stocked_count), mass(crop.stocked_weight_g)},
      {story.text("biomass"), mass(crop.biomass_kg * 1000), story.text("note.count", {{"count", figure(crop.count)}})},
      {story.text("harvested"), mass(crop.harvested_kg * 1000)},
      {story.text("mean_weight"), mass(crop.mean_weight_g),
       story.text("note.weighed", {{"date", story.context.farm.zone.format(crop.weighed_at, "%F")}})},
      {story.text("daily_gain"), in_decimals(crop.daily_gain_g, 2, " g")},
      {story.text("survival"), in_decimals(crop.survival_pct, 1, "%"),
       crop.harvested ? "" : story.text("note.survival")},
      {story.text("feed"), mass(crop.feed_kg * 1000), crop.unconfirmed_kg > 0 ? unconfirmed : ""},
      {story.text("feed_conversion"), in_decimals(crop.feed_conversion, 2),
       !crop.feed_conversion && crop.feed_conversion_as_ordered ? as_ordered : ""}};
}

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
  for (const auto& event : story.records.feedings()) {
    if (!story.covers(event.time)) continue;
    auto& [table_g, ordered_g, fed_g] =
        days_g[zone.to_utc(std::chrono::floor<std::chrono::days>(zone.to_local(event.time)))];
    table_g += event.order == nullptr ? 0 : event.order->command.table_g;
    ordered_g += event.ordered_g();
    fed_g += add_feed({}, {&event, 1}, story.crop).fed_g;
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

std::string figure_or_blank(std::optional<double> value) { return value ? figure(*value) : ""; }

TextTable table_headed(const CropStory& story, std::initializer_list<std::string_view> columns) {
  TextTable table;
  for (const auto column : columns) table.header.push_back(story.text(fmt::format("column.{}", column)));
  return table;
}

std::string working_of(const CropStory& story, const FeedCommand& command) {
  std::vector<std::string> steps{explain_basis(story.texts, command.basis)};
  if (command.predicted_g) steps[0] = fmt::format("{} {}", figure(*command.predicted_g), steps[0]);
  for (const auto& step : command.adjustments) {
    steps.push_back(fmt::format("× {} {}", figure(step.factor), explain_reason(story.texts, step.reason)));
  }
  return fmt::format("{}", fmt::join(steps, "; "));
}

std::string outcome_of(const CropStory& story, const FeedingEvent& event) {
  std::vector<std::string> parts;
  if (const auto given_g = event.order == nullptr ? std::nullopt : dispensed_g(*event.order)) {
    const auto& result = *event.order->result;
    parts.push_back(story.text(fmt::format("result.{}", name(result.status)), {{"grams", figure(*given_g)}}));
    if (!result.reason.empty()) parts.push_back(result.reason);
  }
  if (event.unconfirmed()) parts.push_back(story.text("result.unconfirmed"));
  if (const auto eaten_g = event.eaten_g()) parts.push_back(story.text("result.eaten", {{"grams", figure(*eaten_g)}}));
  if (event.leftover_pct) parts.push_back(story.text("record.tray", {{"pct", figure(*event.leftover_pct)}}));
  return fmt::format("{}", fmt::join(parts, "; "));
}

// By id: what became of each record that is not simply in force.
std::map<std::string, std::string> record_remarks(const CropStory& story, std::span<const StoredRecord> records) {
  std::map<std::string, std::string> remarks;
  for (const auto& stored : records) {
    if (body_as<record::Retract>(stored) == nullptr) remarks[stored.record.id] = story.text("remark.replaced");
  }
  const auto question = [&](const StoredRecord& stored, const std::string& why) {
    remarks[stored.record.id] = story.text("remark.questioned", {{"question", why}});
  };
  for (const auto* stored : story.records.timeline().effective()) {
    remarks[stored->record.id] = stored->record.confirmed ? story.text("remark.confirmed") : "";
  }
  for (const auto* stored : story.records.versions().questioned()) question(*stored, stored->question);
  for (const auto& doubted : story.records.timeline().doubted()) question(*doubted.record, doubted.question);
  return remarks;
}

// Each meal as it was worked out at the time; later corrections and edited tables do not rewrite it.
TextTable meal_table(const CropStory& story) {
  auto table = table_headed(
      story, {"time", "count", "weight", "oxygen", "temperature", "table", "working", "ordered", "outcome"});
  for (const auto& event : story.records.feedings()) {
    if (!story.covers(event.time)) continue;
    auto& row = table.rows.emplace_back(1, story.when(event.time));
    if (event.order != nullptr) {
      const auto& command = event.order->command;
      const auto inputs = command.inputs.value_or(RationInputs{});
      row.insert(row.end(), {figure(inputs.count), figure(inputs.mean_weight_g), figure_or_blank(inputs.do_mg_l),
                             figure_or_blank(inputs.temperature_c), figure(command.table_g), working_of(story, command),
                             figure(command.amount_g)});
    }
    row.resize(table.header.size());
    row.back() = outcome_of(story, event);
  }
  return table;
}

// Every record in the order received, with the corrected and retracted ones.
TextTable record_table(const CropStory& story, std::span<const StoredRecord> records) {
  auto table = table_headed(story, {"time", "id", "record", "by", "entered", "remark"});
  auto remarks = record_remarks(story, records);
  std::set<std::string> listed;
  for (const auto& stored : records) {
    const auto& record = stored.record;
    // A retraction belongs with the record that it withdraws, however much later it came.
    const bool own = body_as<record::Retract>(stored) == nullptr && story.covers(time_of(stored));
    if (!own && !(record.corrects && listed.contains(*record.corrects))) continue;
    listed.insert(record.id);
    std::vector<std::string> notes{record.corrects ? story.text("remark.corrects", {{"id", *record.corrects}}) : "",
                                   remarks[record.id], record.note};
    std::erase(notes, "");
    table.rows.push_back({story.when(time_of(stored)), record.id,
                          feeding::record_in_words(story.texts, story.context.farm.zone, record.body), record.by,
                          story.when(stored.received), fmt::format("{}", fmt::join(notes, "; "))});
  }
  return table;
}

TextTable incident_table(const CropStory& story, std::span<const Alert> newest_first) {
  auto table = table_headed(story, {"from", "until", "about", "worst", "acknowledged"});
  for (const auto& alert : newest_first) {
    if (alert.worst < Level::medium || alert.subject.kind == AlertKind::forecast) continue;
    auto about = story.text(fmt::format("kind.{}", name(alert.subject.kind)));
    if (alert.subject.quantity) about += ": " + story.texts.label(*alert.subject.quantity);
    table.rows.push_back({story.when(alert.since), alert.level == Level::none ? story.when(alert.time) : "", about,
                          story.texts.label(alert.worst), alert.acknowledged_by.value_or("")});
  }
  std::ranges::reverse(table.rows);
  return table;
}

void add_crop_section(Report& report, const CropStory& story, std::string_view key, const TextTable& table) {
  report.heading(story.text(key));
  if (table.rows.empty()) {
    report.paragraph(story.text("none"));
  } else {
    report.paragraph(story.text(fmt::format("{}.about", key))).table(table);
  }
}

Result<std::string> tell_crop(const CropStory& story, std::size_t number, const store::Reader& reader,
                              std::span<const StoredRecord> records) {
  const auto& [pond, farm, settings] = story.context;
  const auto& crop = story.summary;
  const store::Period period{crop.stocked_at, story.end};
  const auto days = PONDWATCH_TRY(reader.series(pond.id, period, 24h));
  const auto incidents = PONDWATCH_TRY(reader.incidents(pond.id, period, most_incidents_read));

  const auto* const status = crop.harvested  ? "subtitle.harvested"
                             : crop.ended_at ? "subtitle.restocked"
                                             : "subtitle.running";
  Report report(story.text("title", {{"pond", pond.name}, {"number", std::to_string(number)}}),
                story.text(status, {{"species", pond.species.name},
                                    {"from", story.when(crop.stocked_at)},
                                    {"until", story.when(story.end)},
                                    {"day", std::to_string(crop.day)},
                                    {"zone", farm.zone.name()}}),
                story.text("language"));
  report.figures(crop_figures(story)).chart(growth_chart(story));
  const auto meals = meal_table(story);
  if (!meals.rows.empty()) report.chart(feed_chart(story));
  if (!days.empty()) {
    report.chart(water_chart(story, days, Quantity::oxygen)).chart(water_chart(story, days, Quantity::temperature));
  }
  add_crop_section(report, story, "records", record_table(story, records));
  add_crop_section(report, story, "meals", meals);
  add_crop_section(report, story, "incidents", incident_table(story, incidents));
  return report.html();
}

}  // namespace
}  // namespace feeding

Result<StoredHistory> load_feeding_history(const store::Reader& reader, std::string_view pond) {
  auto records = PONDWATCH_TRY(reader.records(pond));
  auto meals = PONDWATCH_TRY(reader.meals(pond));
  return StoredHistory{std::move(records), std::move(meals)};
}

Result<std::string> crop_report_html(const PondContext& context, const store::Reader& reader, std::optional<int> crop,
                                     const Texts& texts, Time now) {
  const auto history = PONDWATCH_TRY(load_feeding_history(reader, context.pond.id));
  const PondRecords records(context, history);
  const auto& crops = records.timeline().crops();
  if (crops.empty()) return bad_input("pond {} has no crop yet; enter a stocking record first", context.pond.id);
  if (crop && (*crop < 1 || *crop > std::ssize(crops))) {
    return bad_input("pond {} has no crop {}; its latest is crop {}", context.pond.id, *crop, crops.size());
  }
  const auto number = crop ? static_cast<std::size_t>(*crop) : crops.size();
  const auto summary = records.summary(crops[number - 1], now);
  const auto end = summary.ended_at.value_or(std::max(now, summary.stocked_at));
  return feeding::tell_crop({context, records, crops[number - 1], summary, texts, end}, number, reader,
                            history.records);
}

}  // namespace pondwatch
