#include "service/workbench/learning/feed_commands.hpp"

#include <algorithm>
#include <map>
#include <ostream>
#include <utility>

#include "models/feed/days_total.hpp"
#include "models/feed/feed_model.hpp"
#include "proto/base/strings.hpp"
#include "proto/system/log.hpp"
#include "service/reports/csv_writer.hpp"
#include "service/reports/output_file.hpp"
#include "service/workbench/learning/reports.hpp"
#include "service/workbench/tables/feed_log.hpp"
#include "service/workbench/tables/table_writer.hpp"

namespace pondwatch {
namespace {

struct LoggedPond {
  PondIntake intake;
  std::vector<std::size_t> file_rows;  // Where each meal stands in the file.
};

// By pond name, each in order of time.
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

// Each file's ponds are its own: two farms may both have a pond 1.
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

Result<> check_feed_days(int days) {
  if (days < 1 || days > most_days_ahead) return bad_input("--days must be from 1 to {}", most_days_ahead);
  return {};
}

std::vector<AddedColumn> row_predictions(const FeedPredictor& model, const FeedLog& log) {
  AddedColumn column{"prediction", std::vector<std::string>(log.rows.size())};
  for (const auto& pond : split_by_pond(log)) {
    const auto predictions = predict_meals(model, pond.intake.meals);
    for (std::size_t meal = 0; meal < predictions.size(); ++meal) {
      if (predictions[meal]) column.cells[pond.file_rows[meal]] = csv_six_digits(*predictions[meal]);
    }
  }
  return {column};
}

std::vector<AddedColumn> days_predictions(const FeedPredictor& model, const FeedLog& log, int days, bool range) {
  const std::vector<std::string> blank(log.rows.size());
  std::vector<AddedColumn> columns{{"prediction", blank}, {"prediction_low", blank}, {"prediction_high", blank}};
  for (const auto& pond : split_by_pond(log)) {
    const auto totals = predict_days_totals(&model, pond.intake, days);
    for (std::size_t meal = 0; meal < totals.size(); ++meal) {
      if (!totals[meal]) continue;
      const std::size_t row = pond.file_rows[meal];
      columns[0].cells[row] = csv_six_digits(totals[meal]->total_g);
      columns[1].cells[row] = csv_six_digits(totals[meal]->range.low_g);
      columns[2].cells[row] = csv_six_digits(totals[meal]->range.high_g);
    }
  }
  if (!range) columns.resize(1);
  return columns;
}

Result<std::vector<SplitPond>> split_feed_ponds(std::vector<PondIntake> ponds, const EvaluateFeedOptions& options) {
  for (const auto& wanted : options.ponds) {
    if (std::none_of(ponds.begin(), ponds.end(), [&](const PondIntake& pond) { return pond.pond == wanted; })) {
      return bad_input("--pond: the logs have no pond \"{}\"", printable(wanted));
    }
  }
  const auto midnight = parse_rfc3339(options.from.value_or("") + "T00:00:00Z");
  if (options.from && !midnight) {
    return bad_input("--from must be a date such as 2026-03-01, not \"{}\"", printable(*options.from));
  }
  std::vector<SplitPond> splits;
  for (auto& pond : ponds) {
    Time from = midnight ? pond.zone.to_utc(LocalTime{midnight->time_since_epoch()}) : Time::min();
    if (!options.ponds.empty() && std::count(options.ponds.begin(), options.ponds.end(), pond.pond) == 0) {
      from = Time::max();
    }
    splits.push_back({std::move(pond), from});
  }
  return splits;
}

// Logs too short to train on still get the model's own figures.
Result<> add_feed_rivals(FeedScores& scores, std::vector<SplitPond> splits, const EvaluateFeedOptions& options) {
  const bool chosen = options.from || !options.ponds.empty();
  if (!chosen) {
    for (auto& split : splits) split.from = last_fifth_of_days(split.log);
  }
  auto rivals = compare_feed_networks(splits, {.epochs = options.epochs,
                                               .seed = static_cast<std::uint64_t>(options.seed),
                                               .progress = log_progress("comparing")});
  if (!rivals && !rivals.error().bad_input) return fail(rivals.error());
  if (!rivals) {
    scores.rivals_note =
        "The networks could not be compared. Outside the scored rows there is " + rivals.error().message + ".";
    return {};
  }
  scores.rivals = std::move(*rivals);
  scores.rivals_note = chosen ? "Each network was trained from random weights on the rows that are not scored."
                              : "Each network was trained from random weights on the first four fifths of each "
                                "pond's days, and is scored on the last fifth.";
  return {};
}

}  // namespace

Result<> train_feed_command(const TrainFeedOptions& options, std::ostream& out) {
  PONDWATCH_TRY(check_feed_epochs(options.epochs));
  PONDWATCH_TRY(check_output_file(options.out, options.files));
  const auto ponds = PONDWATCH_TRY(read_feed_ponds(options.files, options.read));
  auto model = PONDWATCH_TRY(
      train_feed_model(ponds, {.form = parse_feed_form(options.form).value(),
                               .architecture = nn::parse_architecture(options.network).value_or(nn::Architecture::flat),
                               .from_scratch = options.from_scratch,
                               .epochs = options.epochs,
                               .seed = static_cast<std::uint64_t>(options.seed),
                               .progress = log_progress("feed")}));
  model.name = options.name.value_or(model.name);
  if (options.note) model.provenance["note"] = *options.note;
  auto& files = model.provenance["files"];
  for (const auto& file : options.files) files += (files.empty() ? "" : ", ") + Path(file).filename().string();
  PONDWATCH_TRY(save_model_file(options.out, model));
  out << fmt::format("Wrote {} to {}, trained on {}.\n", model.name, options.out, model.provenance["data"]);
  return {};
}

Result<> predict_feed_command(const PredictFeedOptions& options, std::ostream& out) {
  if (options.days) PONDWATCH_TRY(check_feed_days(*options.days));
  if (options.range && !options.days) return bad_input("--range needs --days");
  const auto model = PONDWATCH_TRY(chosen_feed_model(options.model));
  const auto feed_log = PONDWATCH_TRY(read_feed_log(Path(options.file), options.read));
  for (const auto& line : feed_log.description) log::info("{}: {}", options.file, line);
  const auto added = options.days ? days_predictions(*model, feed_log, *options.days, options.range)
                                  : row_predictions(*model, feed_log);
  write_table(out, feed_log.table, added);
  return {};
}

Result<> evaluate_feed_command(const EvaluateFeedOptions& options, std::ostream& out) {
  PONDWATCH_TRY(check_feed_epochs(options.epochs));
  PONDWATCH_TRY(check_feed_days(options.days));
  const bool with_page = !options.report.html_file.empty();
  if (with_page) PONDWATCH_TRY(check_output_file(options.report.html_file, options.files, options.model));
  const auto species = PONDWATCH_TRY(find_species(options.species));
  const auto model = PONDWATCH_TRY(chosen_feed_model(options.model));
  auto ponds = PONDWATCH_TRY(read_feed_ponds(options.files, options.read));
  for (auto& pond : ponds) add_table_rations(pond, species.feed_table);
  auto splits = PONDWATCH_TRY(split_feed_ponds(std::move(ponds), options));

  FeedScores scores{model->name(), species.name, evaluate_feed_model(*model, splits), options.days,
                    evaluate_days_totals(*model, splits, options.days)};
  if (scores.evaluation.rows.model.rows == 0) {
    return bad_input(
        "there is nothing to score: that takes a row with feed_g above zero{} that follows an earlier one "
        "in the same pond",
        options.from ? ", on or after the --from date," : "");
  }
  if (options.compare || with_page) PONDWATCH_TRY(add_feed_rivals(scores, std::move(splits), options));
  return feed_report(scores).deliver(options.report, out);
}

}  // namespace pondwatch
