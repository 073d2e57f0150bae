#include "service/reports/feed_plan.hpp"

#include <algorithm>

#include "models/feed/habits.hpp"
#include "service/farm/feeding/days_ahead.hpp"
#include "service/farm/feeding/reasons.hpp"
#include "service/farm/feeding/schedule.hpp"
#include "service/store/reader.hpp"

namespace pondwatch {
namespace {

// The ration follows the newest trays and records. The past may temper it, but not bring back animals that are gone.
constexpr double most_pull_from_ration = 0.15;

// One of the last weeks' days, as the records have it.
struct DayFed {
  double given_g = 0;
  double share_of_day = 0;
  double count = 0;
  double mean_weight_g = 0;
  bool ordered = false;
  bool telling = true;  // Nothing was withheld, cut or left unconfirmed.
};

bool tells_usual_amount(const feeding::FeedingEvent& event) {
  if (event.order == nullptr) return true;
  return event.given_g() > 0 && !event.in_bad_water() && !event.has_adjustment(feeding::reason::cut);
}

// The `habit_days` days before today, oldest first.
std::vector<DayFed> days_fed(const PondContext& context, const PondRecords& records, std::chrono::local_days today) {
  const auto& timeline = records.timeline();
  std::vector<DayFed> days(habit_days);
  for (const auto& event : feeding::feedings_of(timeline.crops().back(), records.feedings())) {
    const auto age = (today - feeding::local_day(context, event.time)).count();
    const auto* crop = timeline.running_at(event.time);
    if (age < 1 || age > habit_days || crop == nullptr || event.is_extra()) continue;
    DayFed& day = days[static_cast<std::size_t>(habit_days - age)];
    day.given_g += event.given_g();
    day.share_of_day += feeding::day_share_of(context, *crop, event);
    day.count = feeding::expected_count(context, *crop, event.time);
    day.mean_weight_g = feeding::projected_weight_g(context, *crop, event.time);
    day.ordered = day.ordered || event.ordered_g() > 0;
    day.telling = day.telling && tells_usual_amount(event) && !feeding::is_blind(context, *crop, event.time);
  }
  return days;
}

// Nobody knows on which day they went, so the earlier amounts cannot be scaled to those that are left.
bool lost_animals_lately(const PondRecords& records, Time now) {
  const auto states = records.timeline().states_of(records.timeline().crops().back());
  for (std::size_t index = 1; index < states.size(); ++index) {
    const auto& state = states[index];
    const bool fell = state.expected_count < 0.8 * states[index - 1].expected_count;
    if (fell && state.cause != feeding::CropState::Cause::harvest && now - state.since < habit_days * 24h) return true;
  }
  return records.appetite().trend().implies_losses();
}

FeedHabits crop_habits(const PondContext& context, const PondRecords& records, const feeding::DayRation& today,
                       Time now) {
  const auto fed = days_fed(context, records, today.date);
  std::vector<FeedDay> past;
  for (const DayFed& day : fed) {
    past.push_back({today.date - std::chrono::days{habit_days - std::ssize(past)}, day.count, day.mean_weight_g});
    if (day.telling && day.share_of_day > 0.5) past.back().feed_g = day.given_g / day.share_of_day;
  }
  FeedHabits habits = read_feed_habits(past, {today.date, today.count, today.mean_weight_g});
  habits.days_unfed = 0;  // A stop that goes on is a hold, which the rations know of.
  for (std::size_t weekday = 0; weekday < 7; ++weekday) {
    if (fed[fed.size() - 7 + weekday].ordered) habits.rest_share.at(weekday) = 0;
  }
  if (habits.usual_g && records.appetite().share_at(now) && !lost_animals_lately(records, now)) {
    habits.usual_g = std::clamp(*habits.usual_g, (1 - most_pull_from_ration) * today.ration_g,
                                (1 + most_pull_from_ration) * today.ration_g);
  } else {
    habits.usual_g.reset();
  }
  return habits;
}

}  // namespace

std::vector<PlannedFeed> plan_pond_feed(const PondContext& context, const PondRecords& records, Time now, int days) {
  const auto rations = feeding::rations_ahead(context, records, now, days);
  if (rations.empty()) return std::vector<PlannedFeed>(static_cast<std::size_t>(days));
  const FeedHabits habits = crop_habits(context, records, rations.front(), now);
  auto rations_g = grown_rations(rations.front().ration_g, habits, days);
  // Without a history to go by, the pond gets what the daemon would order. So does one that its upper bound holds back.
  if (!habits.usual_g || rations.front().ration_g > 0.99 * rations.front().most_g) {
    std::ranges::transform(rations, rations_g.begin(), &feeding::DayRation::ration_g);
  }
  const auto expected_g = expected_feed(rations_g, habits);

  std::vector<PlannedFeed> plan;
  for (const auto& day : rations) {
    const double feed_g = day.blind ? day.ration_g : std::min(expected_g[plan.size()], day.most_g);
    const auto range = day.blind ? FeedRange{feed_g, feed_g} : likely_range(feed_g, habits, days);
    const double high_g = std::max(feed_g, std::min(range.high_g, day.most_g));
    plan.push_back({day.allowed * feed_g, day.allowed * range.low_g, day.allowed * high_g});
  }
  return plan;
}

Result<FeedPlan> plan_farm_feed(const FarmSettings& farm, const FeedingSettings& feeding, Time now, int days) {
  if (days < 1 || days > most_days_ahead)
    return bad_input("the number of days has to be from 1 to {}", most_days_ahead);
  const auto reader = PONDWATCH_TRY(store::Reader::open(farm.data_dir));
  FeedPlan plan;
  const auto today = std::chrono::floor<std::chrono::days>(farm.zone.to_local(now));
  for (int ahead = 0; ahead < days; ++ahead) plan.dates.push_back(today + std::chrono::days{ahead});
  for (const auto& pond : farm.ponds()) {
    StoredHistory history{PONDWATCH_TRY(reader.records(pond.id)), {}};
    history.meals = PONDWATCH_TRY(reader.meals(pond.id, {.from = books_needed_from(history.records, now)}));
    const PondContext context{pond, farm, feeding};
    const PondRecords records(context, history);
    const bool lacks_table =
        records.crop_to_feed() != nullptr && feeding::rations_ahead(context, records, now, 1).empty();
    plan.ponds.push_back({pond.id, pond.name, plan_pond_feed(context, records, now, days), lacks_table});
  }
  return plan;
}

}  // namespace pondwatch
