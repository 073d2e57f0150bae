#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "proto/system/files.hpp"
#include "service/reports/chart.hpp"
#include "service/reports/text_table.hpp"

namespace pondwatch {

// A headline number, such as {"Survival", "82%"}.
struct KeyFigure {
  std::string label;
  std::string value;
  std::string note;
};

// One printable HTML page that loads nothing and runs no script. All text is escaped.
class Report {
 public:
  explicit Report(std::string_view title, std::string_view subtitle = {}, std::string_view language = "en");

  Report& heading(std::string_view text);
  Report& paragraph(std::string_view text);
  Report& figures(const std::vector<KeyFigure>& figures);
  Report& table(const TextTable& table);
  Report& chart(const Chart& chart);
  Report& bars(const BarChart& chart);
  Report& heat_map(const HeatMap& map);
  // A picture drawn by the caller, who must have passed its text through escape_markup().
  Report& picture(std::string_view title, std::string_view svg);

  [[nodiscard]] std::string html() const;
  [[nodiscard]] Result<> save(const Path& path) const;

 private:
  std::string title_;
  std::string language_;
  std::string body_;
};

}  // namespace pondwatch
