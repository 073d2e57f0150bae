// `train feed`, `predict feed` and `evaluate feed`.
#include <iostream>

#include "service/cli/command.hpp"
#include "service/cli/reader_options.hpp"
#include "service/workbench/learning/feed_commands.hpp"

namespace pondwatch {
namespace {

const Registration train_feed_registration([] {
  static TrainFeedOptions options;
  return Command{
      "train feed", "Train a feed model on feed logs",
      "pondwatch train feed feed-log.csv --out feed.json\n"
      "pondwatch train feed feed-log.csv --form published --out published.json",
      with_reader_options(
          {{"FILE", &options.files, "Logs with time, pond, count, mean_weight_g and feed_g", true},
           {"--out", &options.out, "The model file to write", true},
           {"--form",
            &options.form,
            "Predict a ratio to recent intake, or grams as published",
            false,
            {"ratio", "published"}},
           {"--network", &options.network, "The network", false, {"cnn-lstm-attn", "cnn-lstm", "lstm", "plain"}},
           {"--from-scratch", &options.from_scratch, "Start from random weights instead of the built-in ones"},
           {"--epochs", &options.epochs, "Per network; 40 unless given, or 80 as published"},
           {"--seed", &options.seed, "The same seed and logs give the same model"},
           {"--name", &options.name, "What to call the model"},
           {"--note", &options.note, "Text to keep in the model file, such as credits"}},
          options.read),
      [] { return train_feed_command(options, std::cout); }};
});

const Registration predict_feed_registration([] {
  static PredictFeedOptions options;
  return Command{
      "predict feed", "Add to each row of a feed log the grams predicted from the rows before it",
      "pondwatch predict feed feed-log.csv\n"
      "pondwatch predict feed feed-log.csv --model feed.json > predicted.csv",
      with_reader_options({{"FILE", &options.file, "A feed log; leave feed_g blank for a meal to come", true},
                           {"--model", &options.model, "A model from `train feed`; else the built-in one"}},
                          options.read),
      [] { return predict_feed_command(options, std::cout); }};
});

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
           {"--json", &options.report.json, "Print JSON"},
           {"--compare", &options.compare, "Also train and score a plain network, LSTM, CNN-LSTM and CNN-LSTM-ATTN"},
           {"--report", &options.report.html_file, "Write an HTML page with plots; implies --compare"},
           {"--epochs", &options.epochs, "For the compared networks"},
           {"--seed", &options.seed, "For the compared networks"}},
          options.read),
      [] { return evaluate_feed_command(options, std::cout); }};
});

}  // namespace
}  // namespace pondwatch
