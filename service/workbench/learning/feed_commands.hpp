#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "proto/base/result.hpp"
#include "service/workbench/learning/report_options.hpp"
#include "service/workbench/tables/read_options.hpp"

// `train feed`, `predict feed` and `evaluate feed`. Without `model` they use the built-in one. Results go to `out`.
namespace pondwatch {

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

struct PredictFeedOptions {
  std::string file;
  std::optional<std::string> model;
  std::optional<int> days;  // Predict the total of so many days instead of the row.
  bool range = false;
  ReadOptions read;
};

struct EvaluateFeedOptions {
  std::vector<std::string> files;
  std::optional<std::string> model;
  std::vector<std::string> ponds;
  std::optional<std::string> from;
  std::string species = "whiteleg_shrimp";
  int days = 7;
  bool compare = false;
  ReportOptions report;
  std::optional<int> epochs;
  int seed = 1;
  ReadOptions read;
};

Result<> train_feed_command(const TrainFeedOptions& options, std::ostream& out);
Result<> predict_feed_command(const PredictFeedOptions& options, std::ostream& out);
Result<> evaluate_feed_command(const EvaluateFeedOptions& options, std::ostream& out);

}  // namespace pondwatch
