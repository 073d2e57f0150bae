#include "service/workbench/learning/feed_logs.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "models/feed/feed_model.hpp"
#include "proto/system/log.hpp"

namespace pondwatch {

std::vector<LoggedPond> split_by_pond(const FeedLog& log) {
  std::map<std::string, std::vector<std::size_t>> rows_by_pond;
  for (std::size_t row = 0; row < log.rows.size(); ++row) rows_by_pond[log.rows[row].pond].push_back(row);
  std::vector<LoggedPond> ponds;
  for (auto& [pond, rows] : rows_by_pond) {
    std::stable_sort(rows.begin(), rows.end(),
                     [&](std::size_t a, std::size_t b) { return log.rows[a].intake.time < log.rows[b].intake.time; });
    PondIntake intake{pond, {}, log.zone};
    for (const std::size_t row : rows) intake.meals.push_back(log.rows[row].intake);
    ponds.push_back({std::move(intake), std::move(rows)});
  }
  return ponds;
}

Result<std::vector<PondIntake>> read_feed_ponds(std::span<const std::string> files, const ReadOptions& options) {
  std::vector<PondIntake> ponds;
  for (const auto& file : files) {
    const auto feed_log = PONDWATCH_TRY(read_feed_log(Path(file), options));
    for (const auto& line : feed_log.description) log::info("{}: {}", file, line);
    for (auto& pond : split_by_pond(feed_log)) ponds.push_back(std::move(pond.intake));
  }
  return ponds;
}

Result<std::shared_ptr<const FeedPredictor>> chosen_feed_model(const std::optional<std::string>& path) {
  return path ? load_feed_model(*path) : builtin_feed_model();
}

Result<> check_feed_epochs(std::optional<int> epochs) {
  constexpr int most = 10'000;
  if (epochs && (*epochs < 1 || *epochs > most)) return bad_input("--epochs must be from 1 to {}", most);
  return {};
}

}  // namespace pondwatch
