#include "service/daemon/status.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "service/daemon/activity.hpp"
#include "service/farm/alerts/water_text.hpp"
#include "service/farm/water/water.hpp"
#include "service/reports/learning_status.hpp"
#include "service/reports/text_table.hpp"
#include "service/store/backup.hpp"
#include "service/store/reader.hpp"
#include "service/text/texts.hpp"

namespace pondwatch {
namespace {

struct StatusFacts {
  bool running = false;
  store::Holdings holdings;
  std::vector<ProbeMemory> probes;
  std::vector<Alert> alerts;
  nlohmann::json activity;  // As Activity::json() wrote it.
  LearningStatus models;
};

Level stored_probe_level(const FarmSettings& farm, const ProbeMemory& memory, Time now) {
  const auto* pond = farm.find(memory.pond);
  if (pond == nullptr) return Level::unknown;
  Water water(*pond, farm);
  water.restore(memory, {now}, Time{});
  if (!water.trusted(water.probes().front(), {now})) return Level::unknown;
  return pond->species.bands[memory.quantity].level(*memory.value);
}

nlohmann::json status_json(const FarmSettings& farm, const StatusFacts& facts, Time now) {
  auto probes = nlohmann::json::array();
  for (const auto& probe : facts.probes) {
    probes.push_back({{"pond", probe.pond},
                      {"sensor", probe.sensor},
                      {"quantity", name(probe.quantity)},
                      {"value", probe.value ? nlohmann::json(*probe.value) : nlohmann::json()},
                      {"time", rfc3339(probe.time)},
                      {"level", name(stored_probe_level(farm, probe, now))}});
  }
  auto alerts = nlohmann::json::array();
  for (const auto& alert : facts.alerts) alerts.push_back(as_json(alert));
  const auto& held = facts.holdings;
  return {{"farm", farm.id},
          {"running", facts.running},
          {"stored",
           {{"readings", held.readings},
            {"samples", held.samples},
            {"incidents", held.incidents},
            {"meals", held.meals},
            {"records", held.records},
            {"bytes", held.bytes}}},
          {"probes", probes},
          {"alerts", alerts},
          {"activity", facts.activity},
          {"models", as_json(facts.models)}};
}

std::string titled(std::string_view title, const TextTable& table) {
  return table.rows.empty() ? "" : fmt::format("\n{}\n{}", title, to_text(table));
}

std::string probes_text(const FarmSettings& farm, const StatusFacts& facts, Time now) {
  TextTable table{{"pond", "sensor", "quantity", "value", "level", "measured"}};
  std::set<std::string_view> heard;
  for (const auto& probe : facts.probes) {
    heard.insert(probe.pond);
    table.rows.push_back({probe.pond, probe.sensor, std::string(name(probe.quantity)),
                          probe.value ? Texts::amount(probe.quantity, *probe.value) : "-",
                          std::string(name(stored_probe_level(farm, probe, now))),
                          probe.value ? farm.zone.format(probe.time, "%F %T") : "never"});
  }
  for (const auto& pond : farm.ponds()) {
    if (!heard.contains(pond.id)) table.rows.push_back({pond.id, "-", "-", "-", "unknown", "no live reading yet"});
  }
  return titled("Ponds", table);
}

std::string activity_text(const nlohmann::json& activity) {
  if (activity.empty()) return "";
  TextTable refused{{"count", "reason", "example"}};
  for (const auto& entry : activity.at("refused")) {
    refused.rows.push_back({entry.at("count").dump(), entry.at("reason"), entry.at("example")});
  }
  TextTable devices{{"topic", "format", "device", "heard", "values"}};
  for (const auto& entry : activity.at("unassigned")) {
    devices.rows.push_back(
        {entry.at("topic"), entry.at("format"), entry.at("device"), entry.at("heard"), entry.at("values").dump()});
  }
  return fmt::format("\nSince the daemon last started: {} messages; {} readings stored, {} of them late; {} repeats.\n",
                     activity.at("messages").dump(), activity.at("readings").dump(), activity.at("late").dump(),
                     activity.at("duplicates").dump()) +
         titled("Refused", refused) + titled("Heard, but not assigned to a pond (add a [[sources]] entry)", devices);
}

std::string status_text(const FarmSettings& farm, const StatusFacts& facts, Time now) {
  const auto& held = facts.holdings;
  auto text = fmt::format("Farm {}: the daemon is {}. Times are {}.\n", farm.id,
                          facts.running ? "running" : "NOT RUNNING", farm.zone.name());
  text += fmt::format("Stored: {} readings, {} samples, {} incidents, {} meals, {} records in {:.1f} MB", held.readings,
                      held.samples, held.incidents, held.meals, held.records, static_cast<double>(held.bytes) / 1e6);
  if (held.sampled) {
    text += fmt::format(", from {} to {}", farm.zone.format(held.sampled->from), farm.zone.format(held.sampled->to));
  }
  TextTable alerts{{"id", "level", "since", "acknowledged", "message"}};
  for (const auto& alert : facts.alerts) {
    alerts.rows.push_back({alert.id, std::string(name(alert.level)), farm.zone.format(alert.since),
                           alert.shelved_until ? "shelved until " + farm.zone.format(*alert.shelved_until)
                                               : alert.acknowledged_by.value_or("no"),
                           alert.message});
  }
  return text + ".\n" + probes_text(farm, facts, now) +
         (alerts.rows.empty() ? "\nNo open alerts.\n" : titled("Open alerts", alerts)) + activity_text(facts.activity) +
         "\n" + to_text(facts.models, farm.zone);
}

}  // namespace

Result<std::string> farm_status(const Config& config, Time now, bool as_json) {
  const auto& farm = config.farm;
  const auto reader = PONDWATCH_TRY(store::Reader::open(farm.data_dir));
  StatusFacts facts{store::data_locked(farm.data_dir)};
  facts.holdings = PONDWATCH_TRY(reader.holdings());
  facts.probes = PONDWATCH_TRY(reader.probes());
  for (auto& alert : PONDWATCH_TRY(reader.open_incidents()))
    facts.alerts.push_back(as_of_now(std::move(alert), farm, now));
  facts.activity = nlohmann::json::parse(PONDWATCH_TRY(reader.note(activity_note)).value_or("{}"));
  facts.models = PONDWATCH_TRY(read_learning_status(farm, config.feeding, config.learning, now));
  return as_json ? json_text(status_json(farm, facts, now)) + "\n" : status_text(farm, facts, now);
}

}  // namespace pondwatch
