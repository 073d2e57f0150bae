#include "service/workbench/demo/simulated_logs.hpp"

#include <cmath>
#include <sstream>

#include "drivers/simulator/pond.hpp"
#include "proto/base/strings.hpp"
#include "proto/system/files.hpp"
#include "proto/system/log.hpp"
#include "service/reports/csv_writer.hpp"

namespace pondwatch {
namespace {

Result<> check_simulate_range(std::string_view option, int value, int least, int most) {
  if (value < least || value > most) return bad_input("{} must be from {} to {}, not {}", option, least, most, value);
  return {};
}

sim::PondSetup simulated_setup(const SimulateOptions& options, const Species& species, Time start, int index) {
  // "mixed" takes the kinds in turn.
  const auto kind =
      parse_enum<sim::PondKind>(sim::pond_kind_names, options.kind).value_or(static_cast<sim::PondKind>(index % 2));
  sim::PondSetup setup{.species = species, .start = start};
  setup.seed = static_cast<std::uint64_t>(options.seed) * 10'000 + static_cast<std::uint64_t>(index);
  setup.traits = sim::random_traits(species, kind, setup.seed);
  setup.rates.probe_fault = options.probe_faults ? 0.1 : 0;
  return setup;
}

// Spread over the hours when a pond has oxygen to spare.
std::vector<Millis> simulated_meal_times(int count) {
  std::vector<Millis> times{10h};
  for (int i = 1; i < count; ++i) times.emplace_back(10h + 480min * i / (count - 1));
  return times;
}

std::string simulated_water_csv(const sim::PondLog& log) {
  std::ostringstream text;
  text << "time,temperature_c,do_mg_l,ph\n";
  CsvWriter csv(text);
  for (const auto& reading : log.readings) {
    csv.text(rfc3339(reading.time));
    for (const auto quantity : forecast_quantities) csv.number(reading.values[quantity]);
    csv.end_row();
  }
  return text.str();
}

void write_simulated_meals(std::ostream& out, const std::string& pond, const sim::PondLog& log) {
  const auto hundredths = [](std::optional<double> value) { return std::round(value.value() * 100) / 100; };
  CsvWriter csv(out);
  for (const auto& meal : log.meals) {
    csv.text(rfc3339(meal.time)).text(pond).number(meal.count).number(hundredths(meal.mean_weight_g));
    csv.number(hundredths(meal.temperature_c)).number(hundredths(meal.do_mg_l)).number(std::round(meal.feed_g.value()));
    csv.end_row();
  }
}

void write_simulated_events(std::ostream& out, const std::string& pond, const sim::PondLog& log) {
  CsvWriter csv(out);
  for (const auto& event : log.events) {
    const bool one_quantity = event.kind == sim::EventKind::probe_frozen ||
                              event.kind == sim::EventKind::probe_sentinel ||
                              event.kind == sim::EventKind::probe_fouled;
    csv.text(rfc3339(event.start)).text(rfc3339(event.start + event.duration)).text(pond).text(sim::name(event.kind));
    csv.text(one_quantity ? name(event.quantity) : "").end_row();
  }
}

}  // namespace

Result<> write_simulated_logs(const SimulateOptions& options) {
  PONDWATCH_TRY(check_simulate_range("--ponds", options.ponds, 1, 1000));
  PONDWATCH_TRY(check_simulate_range("--days", options.days, 1, 1100));
  PONDWATCH_TRY(check_simulate_range("--interval", options.interval_min, 1, 1440));
  PONDWATCH_TRY(check_simulate_range("--meals", options.meals, 1, 8));
  const auto species = PONDWATCH_TRY(find_species(options.species));
  const auto start = parse_rfc3339(options.start + "T00:00:00Z");
  if (!start) return bad_input("--start must be a date such as 2026-01-01, not \"{}\"", printable(options.start));

  const Path folder = options.out;
  PONDWATCH_TRY(make_folder(folder / "water"));
  std::ostringstream meals;
  std::ostringstream events;
  meals << "time,pond,count,mean_weight_g,temperature_c,do_mg_l,feed_g\n";
  events << "start,end,pond,event,quantity\n";
  for (int index = 0; index < options.ponds; ++index) {
    const auto pond = fmt::format("sim{:02}", index + 1);
    const auto log = sim::run_pond(simulated_setup(options, species, *start, index), options.days * 24h,
                                   options.interval_min * 1min, simulated_meal_times(options.meals));
    PONDWATCH_TRY(write_file(folder / "water" / (pond + ".csv"), simulated_water_csv(log)));
    write_simulated_meals(meals, pond, log);
    write_simulated_events(events, pond, log);
  }
  PONDWATCH_TRY(write_file(folder / "sim_feed.csv", meals.str()));
  PONDWATCH_TRY(write_file(folder / "sim_events.csv", events.str()));
  log::info("wrote water/sim*.csv, sim_feed.csv and sim_events.csv in {}", folder.string());
  return {};
}

}  // namespace pondwatch
