#include "service/reports/crop_table.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "service/reports/crop_report.hpp"
#include "service/reports/csv_writer.hpp"

namespace pondwatch {
namespace {

struct CropRow {
  std::string_view pond;
  double number = 0;
  CropSummary crop;
  Values water;
};

Result<Values> mean_water(const store::Reader& reader, std::string_view pond, store::Period period) {
  // By the hour, so that a probe that reported more often for a while does not weigh more.
  store::Sample whole;
  for (const auto& hour : PONDWATCH_TRY(reader.series(pond, period, 1h))) whole.add(hour.means());
  return whole.means();
}

std::optional<double> thousandths(std::optional<double> value) {
  return value ? std::optional(std::round(*value * 1000) / 1000) : std::nullopt;
}

void write_crop_row(CsvWriter& csv, const Zone& zone, const CropRow& row) {
  const auto& crop = row.crop;
  csv.text(row.pond).number(row.number).text(zone.format(crop.stocked_at, "%F"));
  csv.text(crop.ended_at ? zone.format(*crop.ended_at, "%F") : "").number(crop.day - 1);
  csv.number(crop.stocked_count).number(crop.stocked_weight_g).number(crop.dead_count);
  csv.number(thousandths(known_feed_kg(crop))).number(thousandths(crop.unconfirmed_kg));
  csv.number(thousandths(row.water[Quantity::temperature])).number(thousandths(row.water[Quantity::oxygen]));
  csv.number(thousandths(crop.survival_pct)).number(thousandths(crop.feed_conversion));
  csv.number(crop.harvested ? std::optional(crop.harvested_kg) : std::nullopt).end_row();
}

}  // namespace

Result<> write_crop_table(std::ostream& out, const FarmSettings& farm, const FeedingSettings& feeding,
                          const store::Reader& reader, store::PondFilter pond, bool running, Time now) {
  std::vector<CropRow> rows;
  for (const auto& settings : farm.ponds()) {
    if (pond && *pond != settings.id) continue;
    const auto history = PONDWATCH_TRY(load_feeding_history(reader, settings.id));
    double number = 0;
    for (const auto& crop : crop_summaries({settings, farm, feeding}, history, now)) {
      ++number;
      if (!crop.harvested && (crop.ended_at || !running)) continue;
      const auto water = PONDWATCH_TRY(mean_water(reader, settings.id, {crop.stocked_at, crop.ended_at.value_or(now)}));
      rows.push_back({settings.id, number, crop, water});
    }
  }
  std::ranges::stable_sort(rows, {}, [](const CropRow& row) { return row.crop.ended_at.value_or(Time::max()); });

  out << "pond,crop,stocked,harvested,days,stocked_count,stocked_weight_g,mortality_count,feed_kg,unconfirmed_feed_kg,"
         "mean_temperature_c,mean_do_mg_l,survival_pct,feed_conversion,harvest_kg\n";
  CsvWriter csv(out);
  for (const auto& row : rows) write_crop_row(csv, farm.zone, row);
  return {};
}

}  // namespace pondwatch
