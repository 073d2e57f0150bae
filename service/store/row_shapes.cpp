#include "service/store/row_shapes.hpp"

#include <algorithm>

#include "service/store/schema.hpp"

namespace pondwatch::store {
namespace {

std::vector<RowShapes::Column> columns_of(sqlite::Database& database, const RowShapes::Table& table) {
  std::vector<RowShapes::Column> columns;
  for (auto row = database.query(R"(SELECT name, type = 'TEXT', "notnull", pk FROM pragma_table_info(?))", table.name);
       row.next();) {
    const bool text = row.integer(1) != 0;
    columns.push_back(
        {std::string(row.text(0)), text, row.integer(2) != 0, table.has_rowid && !text && row.integer(3) != 0});
  }
  return columns;
}

}  // namespace

RowShapes::RowShapes() {
  for (std::size_t format = 1; format <= newest_format(); ++format) {
    const auto database = empty_database(format);
    for (auto row = database->query("SELECT name, wr FROM pragma_table_list WHERE name NOT LIKE 'sqlite%'");
         row.next();) {
      auto table = std::ranges::find(tables_, row.text(0), &Table::name);
      if (table == tables_.end()) table = tables_.insert(table, {std::string(row.text(0)), row.integer(1) == 0});
      table->columns = columns_of(*database, *table);
      if (table->first_columns == 0) table->first_columns = table->columns.size();
    }
  }
}

bool RowShapes::Table::fits(const sqlite::PageRow& row) const {
  const auto& values = row.values;
  if (row.rowid.has_value() != has_rowid || values.size() < first_columns || values.size() > columns.size()) {
    return false;
  }
  return std::equal(values.begin(), values.end(), columns.begin(),
                    [](const sqlite::Value& value, const Column& column) {
                      if (std::holds_alternative<std::monostate>(value)) return !column.required;
                      return !column.is_rowid && std::holds_alternative<std::string>(value) == column.text;
                    });
}

const RowShapes::Table* RowShapes::table_of(const sqlite::PageRow& row) const {
  const auto found = std::ranges::find_if(tables_, [&](const Table& table) { return table.fits(row); });
  return found == tables_.end() ? nullptr : &*found;
}

const RowShapes::Table& RowShapes::table(std::string_view name) const {
  return *std::ranges::find(tables_, name, &Table::name);
}

bool is_entry_of(const sqlite::PageRow& row, std::string_view types) {
  return !row.rowid && std::ranges::equal(row.values, types, [](const sqlite::Value& value, char type) {
    return type == 't' ? std::holds_alternative<std::string>(value) : std::holds_alternative<std::int64_t>(value);
  });
}

bool insert_row(sqlite::Database& database, const RowShapes::Table& table, const sqlite::PageRow& row) {
  std::string names;
  std::string parameters;
  for (const auto& column : std::span(table.columns).first(row.values.size())) {
    names.append(",").append(column.name);
    parameters += ",?";
  }
  auto query = database.query(
      fmt::format("INSERT OR IGNORE INTO {} ({}) VALUES ({})", table.name, names.substr(1), parameters.substr(1)));
  for (std::size_t index = 0; index < row.values.size(); ++index) {
    table.columns[index].is_rowid ? query.bind(row.rowid) : query.bind(row.values[index]);
  }
  query.next();
  return database.changes() > 0;
}

}  // namespace pondwatch::store
