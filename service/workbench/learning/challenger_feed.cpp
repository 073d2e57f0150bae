#include <algorithm>

#include "models/feed/feed_model.hpp"
#include "models/feed/scoring.hpp"
#include "models/feed/training.hpp"
#include "service/workbench/learning/challenger.hpp"

namespace pondwatch {
namespace {
constexpr std::size_t least_judged_meals = 14;
constexpr double needed_error_share = 0.98;

}  // namespace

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
