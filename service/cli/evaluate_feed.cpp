#include <algorithm>
#include <iostream>
#include <utility>

#include "proto/base/strings.hpp"
#include "service/cli/command.hpp"
#include "service/cli/reader_options.hpp"
#include "service/reports/output_file.hpp"
#include "service/workbench/learning/feed_findings.hpp"
#include "service/workbench/learning/feed_logs.hpp"

namespace pondwatch {
namespace {

struct EvaluateFeedOptions {
  std::vector<std::string> files;
  std::optional<std::string> model;
  std::vector<std::string> ponds;
  std::optional<std::string> from;
  std::string species = "whiteleg_shrimp";
  bool json = false;
  bool compare = false;
  std::optional<std::string> report;
  std::optional<int> epochs;
  int seed = 1;
  ReadOptions read;
};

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
Result<> add_feed_rivals(FeedFindings& findings, std::vector<SplitPond> splits, const EvaluateFeedOptions& options) {
  const bool chosen = options.from || !options.ponds.empty();
  if (!chosen) {
    for (auto& split : splits) split.from = last_fifth_of_days(split.log);
  }
  auto rivals = compare_feed_networks(splits, {.epochs = options.epochs,
                                               .seed = static_cast<std::uint64_t>(options.seed),
                                               .progress = log_progress("comparing")});
  if (!rivals && !rivals.error().bad_input) return fail(rivals.error());
  if (!rivals) {
    findings.rivals_note =
        "The networks could not be compared. Outside the scored rows there is " + rivals.error().message + ".";
    return {};
  }
  findings.rivals = std::move(*rivals);
  findings.rivals_note = chosen ? "Each network was trained from random weights on the rows that are not scored."
                                : "Each network was trained from random weights on the first four fifths of each "
                                  "pond's days, and is scored on the last fifth.";
  return {};
}

Result<> run_evaluate_feed(const EvaluateFeedOptions& options) {
  PONDWATCH_TRY(check_feed_epochs(options.epochs));
  auto inputs = options.files;
  if (options.model) inputs.push_back(*options.model);
  if (options.report) PONDWATCH_TRY(check_output_file(*options.report, inputs));
  const auto species = PONDWATCH_TRY(find_species(options.species));
  const auto model = PONDWATCH_TRY(chosen_feed_model(options.model));
  auto ponds = PONDWATCH_TRY(read_feed_ponds(options.files, options.read));
  for (auto& pond : ponds) add_table_rations(pond, species.feed_table);
  auto splits = PONDWATCH_TRY(split_feed_ponds(std::move(ponds), options));

  FeedFindings findings{model->name(), species.name, evaluate_feed_model(*model, splits)};
  if (findings.evaluation.rows.model.rows == 0) {
    return bad_input(
        "there is nothing to score: that takes a row with feed_g above zero{} that follows an earlier one "
        "in the same pond",
        options.from ? ", on or after the --from date," : "");
  }
  if (options.compare || options.report) PONDWATCH_TRY(add_feed_rivals(findings, std::move(splits), options));
  if (options.report) PONDWATCH_TRY(findings.report().save(*options.report));
  std::cout << (options.json ? findings.json() : findings.text());
  return {};
}

const Registration evaluate_feed_registration([] {
  static EvaluateFeedOptions options;
  return Command{
      "evaluate feed", "Score a feed model on feed logs, beside the last feeding and the feed table",
      "pondwatch evaluate feed feed-log.csv\n"
      "pondwatch evaluate feed feed-log.csv --model feed.json --from 2026-03-01 --json\n"
      "pondwatch evaluate feed feed-log.csv --pond 7 --pond 8 --report feed.html",
      with_reader_options(
          {{"FILE", &options.files, "Logs with time, pond, count, mean_weight_g and feed_g", true},
           {"--model", &options.model, "A model from `train feed`; else the built-in one"},
           {"--pond", &options.ponds, "Score only this pond; may be repeated"},
           {"--from", &options.from, "Score only from this date on; earlier rows are history"},
           {"--species", &options.species, "The preset whose feed table is a baseline"},
           {"--json", &options.json, "Print JSON"},
           {"--compare", &options.compare, "Also train and score a plain network, LSTM, CNN-LSTM and CNN-LSTM-ATTN"},
           {"--report", &options.report, "Write an HTML page with plots; implies --compare"},
           {"--epochs", &options.epochs, "For the compared networks"},
           {"--seed", &options.seed, "For the compared networks"}},
          options.read),
      [] { return run_evaluate_feed(options); }};
});

}  // namespace
}  // namespace pondwatch
