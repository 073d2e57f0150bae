#pragma once

#include <string>
#include <vector>

#include "proto/sqlite/pages.hpp"

namespace pondwatch::store {

// Tells a row's table by the number and types of its values, as a damaged file may no longer say whose a page is.
// Two tables must therefore not look alike; `samples` and `hours` do, and the salvage tells them apart.
class RowShapes {
 public:
  struct Column {
    std::string name;
    bool text = false;
    bool required = false;
    bool is_rowid = false;
  };
  struct Table {
    std::string name;
    bool has_rowid = false;
    std::vector<Column> columns;    // In the order stored, as every key leads its table.
    std::size_t first_columns = 0;  // Those it was made with. A row from before a migration has no more.

    [[nodiscard]] bool fits(const sqlite::PageRow& row) const;
  };

  RowShapes();

  // The first that fits; null for an entry of an index.
  [[nodiscard]] const Table* table_of(const sqlite::PageRow& row) const;
  [[nodiscard]] const Table& table(std::string_view name) const;

 private:
  std::vector<Table> tables_;
};

// Whether it has no rowid, and exactly these types: 't' for text and 'i' for an integer.
bool is_entry_of(const sqlite::PageRow& row, std::string_view types);

// False if its key is taken.
bool insert_row(sqlite::Database& database, const RowShapes::Table& table, const sqlite::PageRow& row);

}  // namespace pondwatch::store
