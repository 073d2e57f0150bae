#include <iostream>

#include "models/feed/training.hpp"
#include "service/cli/command.hpp"
#include "service/cli/reader_options.hpp"
#include "service/reports/output_file.hpp"
#include "service/workbench/learning/feed_logs.hpp"

namespace pondwatch {
namespace {

struct TrainFeedOptions {
  std::vector<std::string> files;
  std::string out;
  std::string form = "ratio";
  std::string network = "cnn-lstm-attn";
  std::optional<std::string> name;
  std::optional<std::string> note;
  bool from_scratch = false;
  std::optional<int> epochs;
  int seed = 1;
  ReadOptions read;
};

Result<> run_train_feed(const TrainFeedOptions& options) {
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
  std::cout << fmt::format("Wrote {} to {}, trained on {}.\n", model.name, options.out, model.provenance["data"]);
  return {};
}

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
      [] { return run_train_feed(options); }};
});

}  // namespace
}  // namespace pondwatch
