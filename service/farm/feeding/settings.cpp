#include "service/farm/feeding/settings.hpp"

#include <algorithm>
#include <cmath>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

std::optional<FedBy> read_fed_by(const Section& section) {
  constexpr std::array<std::string_view, 3> names{"either", "feeder", "hand"};
  const auto index = section.choice("fed_by", names);
  return index ? std::optional(static_cast<FedBy>(*index)) : std::nullopt;
}

void read_feeding_minutes(const Section& section, std::string_view key, double least, double most, Millis& target) {
  if (const auto minutes = section.number(key, least, most)) target = Millis{std::llround(*minutes * 60'000)};
}

BlindPlan read_blind_plan(const Section& section, const FarmSettings& farm) {
  BlindPlan plan;
  plan.under_g = section.number("under_g", 0, 10).value_or(plan.under_g);
  if (auto species = section.texts("species")) {
    for (const auto& name : *species) {
      if (std::ranges::none_of(farm.ponds(), [&](const auto& pond) { return pond.species.name == name; })) {
        section.reject("species", fmt::format("no pond holds \"{}\"", printable(name)));
      }
    }
    plan.species = std::move(*species);
  }
  if (auto rows = section.number_pairs("plan")) {
    double previous_day = 0;
    for (const auto& [day, grams] : *rows) {
      if (day < previous_day + 1 || day > 90 || grams <= 0 || grams > 100'000) {
        section.reject("plan", "must be [day, grams a day for 100,000 animals] by rising day, from 1 to at most 90");
      }
      previous_day = day;
    }
    plan.rows = std::move(*rows);
  }
  return plan;
}

}  // namespace

FedBy FeedingSettings::fed_by_in(std::string_view pond) const {
  const auto own = fed_by_pond.find(pond);
  return own != fed_by_pond.end() ? own->second : fed_by;
}

void FeedingSettings::expect_feeder_in(const std::string& pond) {
  const bool own_choice = fed_by_pond.contains(pond) && fed_by_in(pond) != FedBy::either;
  if (!own_choice) fed_by_pond[pond] = FedBy::feeder;
}

FeedingSettings read_feeding_settings(const Section& root, const FarmSettings& farm) {
  const auto section = root.table("feeding");
  FeedingSettings settings;
  settings.use_model = section.flag("use_model").value_or(settings.use_model);
  settings.least_of_table = section.number("least_of_table", 0.1, 1).value_or(settings.least_of_table);
  settings.most_of_table = section.number("most_of_table", 1, 2).value_or(settings.most_of_table);
  read_feeding_minutes(section, "expires_minutes", 0.05, 120, settings.expires_after);
  read_feeding_minutes(section, "confirm_minutes", 0, 240, settings.confirm_within);
  read_feeding_minutes(section, "oxygen_max_age_minutes", 1, 240, settings.oxygen_max_age);
  settings.low_oxygen_factor = section.number("low_oxygen_factor", 0, 1).value_or(settings.low_oxygen_factor);
  settings.cold_factor = section.number("cold_factor", 0, 1).value_or(settings.cold_factor);
  settings.warm_factor = section.number("warm_factor", 0, 1).value_or(settings.warm_factor);
  settings.heavy_mortality_pct = section.number("heavy_mortality_pct", 0.1, 100).value_or(settings.heavy_mortality_pct);
  settings.blind = read_blind_plan(section.table("blind"), farm);
  settings.fed_by = read_fed_by(section).value_or(settings.fed_by);
  for (const auto& pond : root.tables("ponds")) {
    if (const auto fed_by = read_fed_by(pond)) settings.fed_by_pond[pond.text("id").value_or("")] = *fed_by;
  }
  return settings;
}

}  // namespace pondwatch
