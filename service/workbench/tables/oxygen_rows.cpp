#include "service/workbench/tables/oxygen_rows.hpp"

#include <algorithm>
#include <cmath>

#include "proto/base/strings.hpp"
#include "proto/devices/oxygen.hpp"

namespace pondwatch {
namespace {

// Probes may each have rows of their own. Is asked in rising order of time.
class NearestValue {
 public:
  NearestValue(const LogValues& log, std::span<const std::uint32_t> rows, Quantity quantity)
      : log_(log), rows_(log.values[quantity].empty() ? rows.first(0) : rows), quantity_(quantity) {}

  std::optional<double> at(Time time, Millis furthest = 3h) {
    for (; next_ < rows_.size() && (!usable(rows_[next_]) || log_.times[rows_[next_]] < time); ++next_) {
      if (usable(rows_[next_])) before_ = rows_[next_];
    }
    auto nearest = before_;
    const auto distance = [&](std::uint32_t row) { return std::chrono::abs(*log_.times[row] - time); };
    if (next_ < rows_.size() && (!nearest || distance(rows_[next_]) < distance(*nearest))) nearest = rows_[next_];
    if (!nearest || distance(*nearest) > furthest) return std::nullopt;
    return log_.values[quantity_][*nearest];
  }

 private:
  // A zero is more likely a reset, and would make the oxygen too high.
  [[nodiscard]] bool usable(std::uint32_t row) const {
    const double value = log_.values[quantity_][row];
    return !std::isnan(value) && value != 0 && possible(quantity_, value);
  }

  const LogValues& log_;
  std::span<const std::uint32_t> rows_;
  Quantity quantity_;
  std::size_t next_ = 0;
  std::optional<std::uint32_t> before_;
};

// A probe's two figures may each have a row. They are one reading, and its own mg/L stands.
void drop_saturation_beside_mg_l(std::span<const std::uint32_t> rows, LogValues& log) {
  NearestValue concentrations(log, rows, Quantity::oxygen);
  for (const auto row : rows) {
    const bool in_other_row = std::isnan(log.values[Quantity::oxygen][row]) && concentrations.at(*log.times[row], 30s);
    if (in_other_row) log.saturation[row] = no_value;
  }
}

std::string describe_salinity(const LoggedWater& water, bool all_measured) {
  if (all_measured) return "the log's salinity";
  const double ppt = water.salinity.for_oxygen();
  if (water.salinity.configured) return fmt::format("the pond's salinity of {:g} ppt", ppt);
  if (ppt == 0) return "fresh water";
  return fmt::format("{:g} ppt, the saltiest water for the species (salinity_ppt in the config changes that)", ppt);
}

}  // namespace

Result<> convert_saturation(LogColumns& columns, std::span<const std::uint32_t> rows, LogValues& log) {
  // Less than this is rounding, or the weather's part in the air's pressure.
  constexpr double least_correction = 0.96;
  if (log.saturation.empty()) return {};
  drop_saturation_beside_mg_l(rows, log);
  const auto& water = columns.options().water;
  NearestValue temperatures(log, rows, Quantity::temperature);
  NearestValue salinities(log, rows, Quantity::salinity);
  std::size_t converted = 0;
  std::size_t lowered = 0;
  std::size_t lost = 0;
  bool all_measured = true;
  for (const auto row : rows) {
    if (std::isnan(log.saturation[row])) continue;
    auto& mg_l = log.values[Quantity::oxygen][row];
    const auto logged = salinities.at(*log.times[row]);
    const auto salinity = logged && water.salinity.believes(*logged) ? logged : std::nullopt;
    // A meter's own mg/L stands, unless the meter had no salinity probe and the farm says that the pond is salty.
    const bool has_mg_l = !std::isnan(mg_l);
    if (has_mg_l && (logged || water.salinity.configured.value_or(0) == 0 || log.saturation[row] <= 0)) continue;
    const Surroundings around{temperatures.at(*log.times[row]), salinity.value_or(water.salinity.for_oxygen()),
                              has_mg_l ? 0 : water.altitude_m};
    const auto in_pond = oxygen_in_pond({.saturation = log.saturation[row]}, around);
    lost += !in_pond && !has_mg_l;
    if (!in_pond || (has_mg_l && *in_pond >= least_correction * mg_l)) continue;
    mg_l = std::round(without_zero_drift(*in_pond) * 1e3) / 1e3;
    ++(has_mg_l ? lowered : converted);
    all_measured = all_measured && salinity;
  }
  if (lost > 0 && converted == 0 &&
      std::ranges::all_of(rows, [&](auto row) { return std::isnan(log.values[Quantity::oxygen][row]); })) {
    return bad_input(
        "{}: its oxygen is in % saturation, which takes a water temperature to convert, and none was found. Name "
        "it with --column temperature_c=NAME, or go without oxygen with --column do_mg_l=",
        columns.table().source());
  }
  const auto add = [&](std::size_t count, std::string_view before, const std::string& after) {
    if (count > 0) columns.description.push_back(fmt::format("{}: {} {}", before, count_of(count, "value"), after));
  };
  const auto salinity = describe_salinity(water, all_measured);
  add(converted, "do_mg_l",
      fmt::format("worked out from the saturation, with the log's temperature, {} and an altitude of {:g} m", salinity,
                  water.altitude_m));
  add(lowered, "do_mg_l",
      fmt::format("lowered to what the saturation gives with {}; --column do_mg_l=NAME takes them as written",
                  salinity));
  add(lost, "kept out", "of % saturation without a temperature within 3 hours");
  return {};
}

}  // namespace pondwatch
