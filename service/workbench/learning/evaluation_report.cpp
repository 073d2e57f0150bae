#include "service/workbench/learning/evaluation_report.hpp"

#include <ostream>
#include <utility>

#include "proto/base/strings.hpp"
#include "service/reports/figures.hpp"

namespace pondwatch {
namespace {

// Names from a user's files can reach any line, so they must not bring control characters to the terminal.
std::string terminal_line(std::string_view text) { return printable(text, 10'000) + '\n'; }

}  // namespace

Figure number_figure(std::string column, double value, std::string key, int decimals) {
  return {std::move(column), figure_cell(value, decimals), std::move(key), value};
}

Figure count_figure(std::string column, std::size_t count, std::string key) {
  return {std::move(column), std::to_string(count), std::move(key), count};
}

Figure text_figure(std::string column, const std::string& text, std::string key) {
  return {std::move(column), text, std::move(key), text};
}

TextTable to_table(const FigureRows& rows) {
  TextTable table;
  for (const auto& row : rows) {
    auto& cells = table.rows.emplace_back();
    for (const auto& figure : row.figures) {
      if (table.rows.size() == 1) table.header.push_back(figure.column);
      cells.push_back(figure.cell);
    }
  }
  return table;
}

void add_to_json(nlohmann::json& json, const FigureRows& rows) {
  for (const auto& row : rows) {
    if (row.path.empty()) continue;
    auto& object = json[nlohmann::json::json_pointer("/" + row.path)];
    object.update(row.json_only);
    for (const auto& figure : row.figures) {
      if (!figure.key.empty()) object[figure.key] = figure.value;
    }
  }
}

EvaluationReport::EvaluationReport(std::string_view title, std::string_view subtitle, nlohmann::json json)
    : text_(terminal_line(title) + terminal_line(subtitle)), json_(std::move(json)), page_(title, subtitle) {}

EvaluationReport& EvaluationReport::heading(std::string_view text) {
  text_ += '\n' + terminal_line(text);
  page_.heading(text);
  return *this;
}

EvaluationReport& EvaluationReport::paragraph(std::string_view text) {
  text_ += terminal_line(text);
  page_.paragraph(text);
  return *this;
}

EvaluationReport& EvaluationReport::table(const FigureRows& rows, std::optional<std::size_t> highlight) {
  auto table = to_table(rows);
  table.highlight = highlight;
  text_ += to_text(table);
  page_.table(table);
  add_to_json(json_, rows);
  return *this;
}

Result<> EvaluationReport::deliver(const ReportOptions& options, std::ostream& out) const {
  if (!options.html_file.empty()) PONDWATCH_TRY(page_.save(options.html_file));
  out << (options.json ? json_.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n' : text_);
  return {};
}

}  // namespace pondwatch
