#include "service/workbench/learning/challenger.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/alert/evaluation.hpp"
#include "models/alert/training.hpp"
#include "models/feed/feed_model.hpp"
#include "models/feed/scoring.hpp"
#include "models/feed/training.hpp"

namespace pondwatch {
namespace {
using alert::Tick;
using alert::ticks;
using Ponds = std::span<const alert::WaterSeries>;

constexpr double least_judged_days = 2;  // On the clock, and of readings.
constexpr double needed_loss_share = 0.99;
// Calm water cannot show whether a challenger still knows a crash.
constexpr double least_level_changes = 20;
constexpr double least_judged_nights = 7;
constexpr std::size_t least_judged_meals = 14;
constexpr double needed_error_share = 0.98;

double longest_oxygen_days(Ponds ponds) {
  double days = 0;
  for (const auto& pond : ponds) days = std::max(days, pond.days(Quantity::oxygen));
  return days;
}

// The last quarter of the days with oxygen readings, up to two weeks.
Tick start_of_judging(Ponds ponds, Tick newest, const std::optional<Time>& used_until) {
  const double days = longest_oxygen_days(ponds);
  const auto judged = std::chrono::round<Millis>(std::clamp(days / 4, least_judged_days, 14.) * 24h);
  return std::max(newest - ticks(judged), used_until ? alert::tick_of(*used_until) + 1 : 0);
}

std::vector<alert::WaterSeries> parts_of(Ponds ponds, Tick first, Tick last) {
  std::vector<alert::WaterSeries> parts;
  for (const auto& pond : ponds) parts.push_back(pond.part(first, last));
  return parts;
}

class AlertChallenge {
 public:
  AlertChallenge(const alert::AlertModel& current, Ponds ponds, Tick first, Tick last, const ChallengeRules& rules)
      : current_(current),
        older_(parts_of(ponds, 0, first - 1)),
        latest_(parts_of(ponds, first - alert::Window::span, last)),
        first_(first),
        settings_{.seed = rules.seed, .show_progress = rules.show_progress},
        current_scores_(score(current)) {}

  // These put a network that wins into `challenger`, and return the evidence.
  std::string challenge_levels(Quantity quantity, alert::AlertModel& challenger) const {
    const auto& before = current_scores_.quantities[quantity];
    const auto& unchanged = before.rules.empty() ? alert::LevelScore{} : before.no_change().levels;
    const double changes = unchanged.total() * (1 - unchanged.accuracy().value_or(1));
    if (changes < least_level_changes) return "kept, as the latest days have too few changes of level to judge by";
    auto trial = current_;
    auto trained = alert::train_levels(older_, quantity, settings_, current_.levels[quantity]);
    if (!trained) return "kept, as " + trained.error().message;
    trial.levels[quantity] = std::move(*trained);

    const auto old_loss = alert::level_loss_from(latest_, quantity, *current_.levels[quantity], first_);
    const auto new_loss = alert::level_loss_from(latest_, quantity, *trial.levels[quantity], first_);
    if (!old_loss || !new_loss) return "kept, as the latest days have too many gaps to judge by";
    const auto after = score(trial).quantities[quantity];
    const auto& old_warnings = before.normal();
    const auto& new_warnings = after.normal();
    const double one_a_week = new_warnings.weeks;
    // The loss says which is better; the figures that operators feel must not pay for it.
    const bool wins = *new_loss < needed_loss_share * *old_loss && after.levels.f1() >= before.levels.f1() &&
                      new_warnings.warned >= old_warnings.warned &&
                      new_warnings.false_warnings <= std::max(old_warnings.false_warnings, one_a_week);
    if (wins) challenger.levels[quantity] = trial.levels[quantity];
    return fmt::format(
        "{}, with loss {:.3f} against {:.3f}, F1 {:.3f} against {:.3f}, {} against {} of {} episodes "
        "warned, {} against {} false warnings",
        wins ? "won" : "lost", *new_loss, *old_loss, after.levels.f1().value_or(0), before.levels.f1().value_or(0),
        new_warnings.warned, old_warnings.warned, old_warnings.episodes, new_warnings.false_warnings,
        old_warnings.false_warnings);
  }

  std::string challenge_outlook(alert::AlertModel& challenger) const {
    if (current_scores_.night.error.count < least_judged_nights) {
      return fmt::format("kept, as the latest days have {} whole nights and judging needs {}",
                         current_scores_.night.error.count, least_judged_nights);
    }
    auto trial = current_;
    auto trained = alert::train_outlook(older_, settings_, current_.outlook);
    if (!trained) return "kept, as " + trained.error().message;
    trial.outlook = std::move(*trained);

    const auto old_loss = alert::outlook_loss_from(latest_, *current_.outlook, first_);
    const auto new_loss = alert::outlook_loss_from(latest_, *trial.outlook, first_);
    if (!old_loss || !new_loss) return "kept, as the latest days have too many gaps to judge by";
    const double old_error = *current_scores_.night.error.mean();
    const double new_error = score(trial).night.error.mean().value_or(old_error);
    const bool wins = *new_loss < needed_loss_share * *old_loss && new_error < old_error;
    if (wins) challenger.outlook = trial.outlook;
    return fmt::format("{}, with loss {:.3f} against {:.3f}, night error {:.2f} against {:.2f} mg/L",
                       wins ? "won" : "lost", *new_loss, *old_loss, new_error, old_error);
  }

 private:
  [[nodiscard]] alert::Evaluation score(const alert::AlertModel& model) const {
    return alert::evaluate(*alert::make_forecaster(model), latest_, first_);
  }

  const alert::AlertModel& current_;
  std::vector<alert::WaterSeries> older_;
  std::vector<alert::WaterSeries> latest_;  // With the history that its first forecasts need.
  Tick first_;
  alert::TrainingSettings settings_;
  alert::Evaluation current_scores_;
};
}  // namespace

ChallengeResult challenge_alert_model(const alert::AlertModel& current, Ponds ponds, const ChallengeRules& rules) {
  constexpr double least_days = alert::least_level_days + least_judged_days;
  const double days = longest_oxygen_days(ponds);
  if (days < least_days) {
    return {.evidence = fmt::format("retraining needs {} days of one pond's oxygen readings, and there are {:.1f}",
                                    least_days, std::floor(days * 10) / 10)};
  }
  const Tick newest = *alert::newest_tick(ponds);
  const Tick first = start_of_judging(ponds, newest, rules.used_until);
  if (to_days((newest - first) * sample_period) < least_judged_days) {
    return {.evidence = fmt::format("judging needs {} days of readings after {}", least_judged_days,
                                    rfc3339(alert::time_of(first)))};
  }

  const AlertChallenge challenge(current, ponds, first, newest, rules);
  auto challenger = current;
  std::vector<std::string> evidence;
  for (const auto quantity : {Quantity::oxygen, Quantity::temperature, Quantity::ph}) {
    if (!current.levels[quantity]) continue;
    evidence.push_back(fmt::format("{} {}", name(quantity), challenge.challenge_levels(quantity, challenger)));
  }
  if (current.outlook) evidence.push_back("outlook " + challenge.challenge_outlook(challenger));

  ChallengeResult result{
      {}, alert::time_of(first - 1), alert::time_of(newest), fmt::format("{}", fmt::join(evidence, "; "))};
  if (challenger.fingerprint() != current.fingerprint()) {
    challenger.name = "farm-alert-" + challenger.fingerprint();
    challenger.trained_until = result.trained_until;
    challenger.provenance["retrained"] = fmt::format("from {} on this farm's {} ponds", current.name, ponds.size());
    result.winner = challenger.to_file();
  }
  return result;
}

ChallengeResult challenge_feed_model(const FeedPredictor& current, std::span<const PondIntake> ponds,
                                     const ChallengeRules& rules) {
  std::vector<Time> times;
  for (const auto& pond : ponds) {
    for (const auto& meal : pond.meals) {
      if (meal.feed_g.value_or(0) > 0) times.push_back(meal.time);
    }
  }
  std::ranges::sort(times);
  const auto wanted = std::max(times.size() / 4, least_judged_meals);
  if (times.size() <= wanted + feed_rows_needed) {
    return {.evidence = fmt::format("retraining needs more than {} meals whose intake is known, from meal records or "
                                    "trays, and there are {}",
                                    least_judged_meals + feed_rows_needed, times.size())};
  }
  ChallengeResult result{
      {}, std::max(times[times.size() - wanted] - 1ms, rules.used_until.value_or(Time{})), times.back()};
  const auto judged = static_cast<std::size_t>(times.end() - std::ranges::upper_bound(times, result.trained_until));
  if (judged < least_judged_meals) {
    return {.evidence = fmt::format("judging needs {} meals with known intake after {}, and there are {}",
                                    least_judged_meals, rfc3339(result.trained_until), judged)};
  }

  std::vector<PondIntake> older(ponds.begin(), ponds.end());
  for (auto& pond : older)
    std::erase_if(pond.meals, [&](const Intake& meal) { return meal.time > result.trained_until; });
  auto file = train_feed_model(
      older, {.seed = rules.seed, .progress = rules.show_progress ? log_progress("feed") : ProgressCallback{}});
  if (!file) return {.evidence = file.error().message};
  file->name =
      fmt::format("farm-feed-{:08x}", static_cast<std::uint32_t>(std::hash<std::string>{}(serialise_model(*file))));
  const auto challenger = open_feed_model(*file);
  if (!challenger) return {.evidence = challenger.error().message};

  const auto error_pct = [&](const FeedPredictor& model) {
    return score_feed_model(model, ponds, result.trained_until + 1ms).model.total_error_pct;
  };
  const double old_error = error_pct(current);
  const double new_error = error_pct(**challenger);
  if (new_error < needed_error_share * old_error) result.winner = std::move(*file);
  result.evidence = fmt::format("{}, with an error of {:.1f}% against {:.1f}% on {} meals",
                                result.winner ? "won" : "lost", new_error, old_error, judged);
  return result;
}

}  // namespace pondwatch
