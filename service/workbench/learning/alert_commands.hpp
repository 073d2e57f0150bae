#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "models/alert/training.hpp"
#include "service/workbench/learning/report_options.hpp"
#include "service/workbench/tables/read_options.hpp"

// `train alert` and `evaluate alert`. Each file is one pond, named by its stem. Results go to `out`.
namespace pondwatch {

struct TrainAlertOptions {
  std::vector<std::string> files;
  std::string out;
  std::string species = "whiteleg_shrimp";
  std::string form = "full";
  int horizon_min = 60;
  double gamma = alert::TrainingSettings{}.gamma;
  int seed = 1;
  std::optional<int> examples;
  std::optional<std::string> name;
  std::optional<std::string> credit;
  ReadOptions read;
};

struct EvaluateAlertOptions {
  std::vector<std::string> files;
  std::optional<std::string> model;
  std::string species = "whiteleg_shrimp";
  ReportOptions report;
  int seed = 1;
  int examples = 50'000;
  ReadOptions read;
};

Result<> train_alert_command(const TrainAlertOptions& options, std::ostream& out);
Result<> evaluate_alert_command(const EvaluateAlertOptions& options, std::ostream& out);

}  // namespace pondwatch
