#include "service/reports/crop_story.hpp"

#include <fmt/format.h>

namespace pondwatch::feeding {

std::string CropStory::text(std::string_view key, Texts::Fields fields) const {
  return texts(fmt::format("crop.{}", key), fields);
}

TextTable CropStory::table(std::initializer_list<std::string_view> columns) const {
  TextTable table;
  for (const auto column : columns) table.header.push_back(text(fmt::format("column.{}", column)));
  return table;
}

void CropStory::add_section(Report& report, std::string_view key, const TextTable& table) const {
  report.heading(text(key));
  if (table.rows.empty()) {
    report.paragraph(text("none"));
  } else {
    report.paragraph(text(fmt::format("{}.about", key))).table(table);
  }
}

std::string in_decimals(std::optional<double> value, int decimals, std::string_view unit) {
  return value ? fmt::format("{:.{}f}{}", *value, decimals, unit) : "–";
}

}  // namespace pondwatch::feeding
