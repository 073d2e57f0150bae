#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "proto/base/result.hpp"
#include "service/workbench/learning/report_options.hpp"
#include "service/workbench/tables/read_options.hpp"

namespace pondwatch::planning {

// Which of a user's columns plays which part. A model file remembers them, so they are given once. Empty: not given.
struct ColumnNames {
  std::string target;
  std::string time;
  std::string current;
  std::string group;
  std::string catches;
  std::string hooks;
  std::string year;
  std::string month;
  std::string latitude;
  std::string longitude;
};

// What `train`, `predict` and `evaluate` can be told, for all three kinds.
struct Request {
  std::vector<std::string> files;
  ReadOptions read;
  ColumnNames columns;
  std::string features;  // Separated by commas.
  std::string method = "default";
  int seed = 1;
  std::string out;
  std::string model;
  std::string test_from;  // Training takes only the rows before this period.
  ReportOptions report;
  bool probabilities = false;

  std::string grades;  // Separated by commas, mildest first.
  std::optional<int> keep;

  int least_hidden = 3;
  int most_hidden = 10;
  std::string unscored;

  std::optional<double> cell_degrees;
  int hidden = 860;
  int runs = 10;
  std::string geojson;
  std::string map;
};

// Results go to `out`, progress and warnings to the log. A model file is replaced only by a finished model.
using Action = Result<>(const Request& request, std::ostream& out);

Action train_bloom_command, predict_bloom_command, evaluate_bloom_command;
Action train_yield_command, predict_yield_command, evaluate_yield_command;
Action train_grounds_command, predict_grounds_command, evaluate_grounds_command;

}  // namespace pondwatch::planning
