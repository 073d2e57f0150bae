#pragma once

#include <iosfwd>

#include "models/planning/common.hpp"
#include "service/reports/report.hpp"
#include "service/workbench/planning/commands.hpp"

namespace pondwatch::planning {

// An evaluation, written once for both the terminal and the HTML report.
class Findings {
 public:
  Findings(std::string_view title, std::string_view subtitle, const Names& warnings);

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  void table(const TextTable& table);
  // For charts, which only the report has.
  Report& page() { return page_; }

  // Saves the report if one is asked for, and prints the text or else `json`.
  [[nodiscard]] Result<> deliver(const Request& request, std::string_view json, std::ostream& out) const;

 private:
  std::string text_;
  Report page_;
};

// "0.643" and "10.8%", or a dash for a blank.
std::string three_places(double value);
std::string as_percent(double share);

// A sentence that says which is ahead on a measure, by the figures as they are shown.
std::string verdict_against(std::string_view baseline, std::string_view measure, double model_lead,
                            const std::string& model_figure, const std::string& baseline_figure);

}  // namespace pondwatch::planning
