#include "service/reports/crop_report_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "service/farm/feeding/wording.hpp"

namespace pondwatch::feeding {
namespace {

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

struct RecordInWords {
  const CropStory& story;

  std::string operator()(const record::Stocking& body) const {
    return story.text("record.stocking", {{"count", figure(body.count)}, {"weight", figure(body.mean_weight_g)}});
  }
  std::string operator()(const record::Weighing& body) const {
    return story.text("record.weighing", {{"weight", figure(body.mean_weight_g)}});
  }
  std::string operator()(const record::Mortality& body) const {
    return story.text("record.mortality", {{"count", figure(body.count)}});
  }
  std::string operator()(const record::Harvest& body) const {
    return story.text(body.final ? "record.final_harvest" : "record.harvest",
                      {{"amount", mass(body.weight_kg * 1000)}}) +
           (body.mean_weight_g ? story.text("record.each", {{"weight", figure(*body.mean_weight_g)}}) : "");
  }
  std::string operator()(const record::FeedEaten& body) const {
    return story.text("record.meal", {{"amount", mass(body.feed_g)}});
  }
  std::string operator()(const record::Tray& body) const {
    return story.text("record.tray", {{"pct", figure(body.leftover_pct)}});
  }
  std::string operator()(const record::Lab& body) const {
    auto words = story.text("record.lab");
    for (const auto& [quantity, value] : body.values) words += fmt::format("; {} {}", quantity, figure(value));
    return words;
  }
  std::string operator()(const record::Hold& body) const {
    if (body.release) return story.text("record.release");
    return body.until ? story.text("record.hold_until", {{"time", story.when(*body.until)}})
                      : story.text("record.hold");
  }
  std::string operator()(const record::Override& body) const {
    return story.text("record.override", {{"amount", mass(body.amount_g)}});
  }
  std::string operator()(const record::Maintenance& body) const {
    return story.text("record.maintenance", {{"minutes", figure(body.minutes)}});
  }
  std::string operator()(const record::Calibration& body) const {
    return story.text("record.calibration", {{"sensor", body.sensor}, {"quantity", story.texts.label(body.quantity)}});
  }
  std::string operator()(const record::Dry& body) const {
    return story.text(body.dry ? "record.dry" : "record.filled");
  }
  std::string operator()(const record::Retract& /*body*/) const { return story.text("record.retract"); }
  std::string operator()(const record::ClockIsRight& /*body*/) const { return story.text("record.clock"); }
};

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

}  // namespace

std::string CropStory::text(std::string_view key, Texts::Fields fields) const {
  return texts(fmt::format("crop.{}", key), fields);
}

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
    table.rows.push_back({story.when(time_of(stored)), record.id, std::visit(RecordInWords{story}, record.body),
                          record.by, story.when(stored.received), fmt::format("{}", fmt::join(notes, "; "))});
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

}  // namespace pondwatch::feeding
