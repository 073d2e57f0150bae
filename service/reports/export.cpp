#include "service/reports/export.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "proto/base/strings.hpp"
#include "service/reports/csv_writer.hpp"
#include "service/reports/water_history.hpp"

namespace pondwatch {
namespace {

CsvWriter& add_names(CsvWriter& csv, std::string_view names) {
  for (const auto column : split(names, ',')) csv.text(column);
  return csv;
}

using Quantities = std::span<const Quantity>;

// Scripts may count columns, so each quantity added after the first release has its columns after all earlier ones.
std::vector<Quantities> column_groups() {
  const auto is_original = [](Quantity quantity) { return facts(quantity).since_format == 1; };
  const auto* later = std::ranges::find_if_not(measured_quantities, is_original);
  std::vector<Quantities> groups{{measured_quantities.begin(), later}};
  for (; later != measured_quantities.end(); ++later) groups.emplace_back(later, 1);
  return groups;
}

void add_quantity_names(CsvWriter& csv, Quantities quantities, std::string_view suffix) {
  for (const auto quantity : quantities) csv.text(fmt::format("{}{}", name(quantity), suffix));
}

void add_reading_details(CsvWriter& csv, const LoggedReading& logged) {
  const auto& reading = logged.reading;
  csv.text(reading.sensor).text(reading.boot.value_or("")).text(reading.seq ? std::to_string(*reading.seq) : "");
  csv.text(rfc3339(logged.received)).text(logged.maintenance ? "maintenance" : logged.undated ? "undated" : "");
}

}  // namespace

Result<> export_readings(std::ostream& out, const store::Reader& reader, const ExportScope& scope) {
  const auto groups = column_groups();
  CsvWriter csv(out);
  add_names(csv, "time,pond");
  for (const auto& group : groups) {
    add_quantity_names(csv, group, "");
    if (&group == &groups.front()) add_names(csv, "sensor,boot,seq,received,excluded");
    add_quantity_names(csv, group, "_flag");
  }
  csv.end_row();
  return each_reading_with_typed(reader, scope.pond, [&](const LoggedReading& logged) {
    if (!scope.covers(logged.time)) return;
    csv.text(rfc3339(logged.time)).text(logged.pond);
    for (const auto& group : groups) {
      for (const auto quantity : group) csv.number(logged.reading.values[quantity]);
      if (&group == &groups.front()) add_reading_details(csv, logged);
      for (const auto quantity : group) csv.number(qartod_flag(logged.flags[quantity]));
    }
    csv.end_row();
  });
}

Result<> export_samples(std::ostream& out, const store::Reader& reader, const ExportScope& scope) {
  const auto groups = column_groups();
  CsvWriter csv(out);
  add_names(csv, "time,pond");
  for (const auto& group : groups) {
    for (const auto* suffix : {"", "_min", "_max", "_count"}) add_quantity_names(csv, group, suffix);
  }
  csv.end_row();
  return each_sample_with_typed(
      reader, scope.pond, scope.period, [&](std::string_view pond, const store::Sample& sample) {
        csv.text(rfc3339(sample.time)).text(pond);
        for (const auto& group : groups) {
          for (const auto figure : {&store::Summary::mean, &store::Summary::min, &store::Summary::max}) {
            for (const auto quantity : group) csv.number((sample.of[quantity].*figure)());
          }
          for (const auto quantity : group) csv.number(static_cast<double>(sample.of[quantity].count));
        }
        csv.end_row();
      });
}

Result<> export_alerts(std::ostream& out, const store::Reader& reader, const ExportScope& scope) {
  CsvWriter csv(out);
  add_names(csv, "time,pond,id,kind,quantity,event,level,message,by");
  add_names(csv, "incident,cause,value,value_at,worst_value,worst_at,shelved_by,shelved_until").end_row();
  return reader.each_alert_event(scope.pond, [&](const Alert& alert) {
    if (!scope.covers(alert.time)) return;
    const auto& [kind, quantity, cause] = alert.subject;
    csv.text(rfc3339(alert.time)).text(alert.pond).text(alert.id).text(name(kind));
    csv.text(quantity ? name(*quantity) : "").text(name(alert.event)).text(name(alert.level));
    csv.text(alert.message).text(alert.acknowledged_by.value_or("")).text(alert.incident).text(cause);
    for (const auto& measured : {alert.latest, alert.extreme}) {
      csv.number(measured ? std::optional(measured->value) : std::nullopt)
          .text(measured ? rfc3339(measured->time) : "");
    }
    csv.text(alert.shelved_by.value_or("")).text(alert.shelved_until ? rfc3339(*alert.shelved_until) : "").end_row();
  });
}

}  // namespace pondwatch
