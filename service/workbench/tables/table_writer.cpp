#include "service/workbench/tables/table_writer.hpp"

#include <algorithm>

#include "service/reports/csv_writer.hpp"
#include "service/text/cells.hpp"

namespace pondwatch {
namespace {

// The column's numbers, if it has decimal commas or thousands marks that would not survive among commas.
std::vector<std::optional<double>> respelled_numbers(const Table& table, std::size_t column) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.cell(row, column).find(',') == std::string_view::npos) continue;
    return table.numbers(column).value_or(std::vector<std::optional<double>>());
  }
  return {};
}

}  // namespace

void write_table(std::ostream& out, const Table& table, std::span<const AddedColumn> added) {
  struct KeptColumn {
    std::size_t index;
    std::vector<std::optional<double>> numbers;
  };
  std::vector<KeptColumn> kept;
  CsvWriter writer(out);
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const auto& name = table.names()[column];
    if (std::ranges::any_of(added, [&](const auto& other) { return name_key(other.name) == name_key(name); })) continue;
    kept.push_back({column, respelled_numbers(table, column)});
    writer.text(name);
  }
  for (const auto& column : added) writer.text(column.name);
  writer.end_row();
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const auto& column : kept) {
      column.numbers.empty() ? writer.text(table.cell(row, column.index)) : writer.number(column.numbers[row]);
    }
    for (const auto& column : added) writer.text(column.cells.at(row));
    writer.end_row();
  }
}

}  // namespace pondwatch
