#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "proto/sqlite/sqlite.hpp"

// Reads a database file page by page, without SQLite and without trusting any page to lead to another. That finds the
// rows which a damaged header, schema or branch hides. The format is https://sqlite.org/fileformat2.html.
namespace pondwatch::sqlite {

struct PageRow {
  std::optional<std::int64_t> rowid;  // Rows of indexes and of tables WITHOUT ROWID have none.
  std::vector<Value> values;          // A row that holds a fraction or a blob is left out.
};

struct Page {
  std::vector<PageRow> rows;  // Those that are whole.
  std::vector<std::uint32_t> children;
};

class PageFile {
 public:
  // With what its write-ahead log has committed. What cannot be read is taken to be empty.
  PageFile(const Path& file, std::size_t page_bytes);

  [[nodiscard]] std::uint32_t count() const { return in_file_ + static_cast<std::uint32_t>(past_file_.size()); }
  // Places start at 1, and a page's children are places too. They are the pages' numbers, except that pages which are
  // in neither file take no place: a log can claim billions.
  [[nodiscard]] Page page(std::uint32_t place) const;

 private:
  void follow_log();
  [[nodiscard]] std::uint32_t place_of(std::uint32_t number) const;
  [[nodiscard]] std::string bytes_of(std::uint32_t number) const;
  [[nodiscard]] std::optional<PageRow> row_in(std::string_view cell, bool has_rowid) const;

  std::size_t page_bytes_;
  Descriptor file_;
  Descriptor log_;
  std::uint32_t count_ = 0;
  std::map<std::uint32_t, std::size_t> in_log_;  // Where a page's latest version is.
  std::uint32_t in_file_ = 0;
  std::vector<std::uint32_t> past_file_;  // The numbers of the later pages that the log holds, rising.
};

}  // namespace pondwatch::sqlite
