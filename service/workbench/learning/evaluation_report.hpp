#pragma once

#include <iosfwd>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "service/reports/report.hpp"
#include "service/workbench/learning/report_options.hpp"

namespace pondwatch {

// One value, as a table shows it and as the JSON holds it.
struct Figure {
  std::string column;
  std::string cell;
  std::string key;  // Empty: not in the JSON.
  nlohmann::json value;
};

// A blank (NaN) is "-" in the table and null in the JSON.
Figure number_figure(std::string column, double value, std::string key = {}, int decimals = 3);
Figure count_figure(std::string column, std::size_t count, std::string key = {});
Figure text_figure(std::string column, const std::string& text, std::string key = {});

// One line of a table, and one object of the JSON.
struct FigureRow {
  // The object's place, as in "baselines/naive_bayes", or "by_month/-" for the end of a list. Empty: not in the JSON.
  std::string path;
  std::vector<Figure> figures;
  nlohmann::json json_only = nlohmann::json::object();
};
using FigureRows = std::vector<FigureRow>;

// The first row names the columns.
TextTable to_table(const FigureRows& rows);
void add_to_json(nlohmann::json& json, const FigureRows& rows);

// What `evaluate` found, for every kind of model. It is filled in once, and gives text, JSON and an HTML page.
class EvaluationReport {
 public:
  // `json` holds what belongs to no table, such as the model's name.
  EvaluationReport(std::string_view title, std::string_view subtitle, nlohmann::json json);

  EvaluationReport& heading(std::string_view text);
  EvaluationReport& paragraph(std::string_view text);
  EvaluationReport& table(const FigureRows& rows, std::optional<std::size_t> highlight = {});

  // For what only one form has, such as charts.
  Report& page() { return page_; }
  nlohmann::json& json() { return json_; }

  // Saves the page if one is asked for, and prints the text or the JSON.
  [[nodiscard]] Result<> deliver(const ReportOptions& options, std::ostream& out) const;

 private:
  std::string text_;
  nlohmann::json json_;
  Report page_;
};

}  // namespace pondwatch
