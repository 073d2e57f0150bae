#include <array>
#include <iostream>

#include "models/feed/scoring.hpp"
#include "proto/base/strings.hpp"
#include "proto/system/log.hpp"
#include "service/cli/command.hpp"
#include "service/cli/reader_options.hpp"
#include "service/reports/csv_writer.hpp"
#include "service/workbench/learning/feed_logs.hpp"
#include "service/workbench/tables/table_writer.hpp"

namespace pondwatch {
namespace {

struct PredictFeedOptions {
  std::string file;
  std::optional<std::string> model;
  ReadOptions read;
};

Result<> run_predict_feed(const PredictFeedOptions& options) {
  const auto model = PONDWATCH_TRY(chosen_feed_model(options.model));
  const auto feed_log = PONDWATCH_TRY(read_feed_log(Path(options.file), options.read));
  for (const auto& line : feed_log.description) log::info("{}: {}", options.file, line);
  std::array added{AddedColumn{"prediction", std::vector<std::string>(feed_log.rows.size())}};
  for (const auto& pond : split_by_pond(feed_log)) {
    const auto predictions = predict_meals(*model, pond.intake.meals);
    for (std::size_t meal = 0; meal < predictions.size(); ++meal) {
      if (!predictions[meal]) continue;
      // The network's floats hold no more digits than these.
      added[0].cells[pond.file_rows[meal]] = csv_number(parse_finite(fmt::format("{:.6g}", *predictions[meal])));
    }
  }
  write_table(std::cout, feed_log.table, added);
  return {};
}

const Registration predict_feed_registration([] {
  static PredictFeedOptions options;
  return Command{
      "predict feed", "Add to each row of a feed log the grams predicted from the rows before it",
      "pondwatch predict feed feed-log.csv\n"
      "pondwatch predict feed feed-log.csv --model feed.json > predicted.csv",
      with_reader_options({{"FILE", &options.file, "A feed log; leave feed_g blank for a meal to come", true},
                           {"--model", &options.model, "A model from `train feed`; else the built-in one"}},
                          options.read),
      [] { return run_predict_feed(options); }};
});

}  // namespace
}  // namespace pondwatch
