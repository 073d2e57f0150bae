#include "service/workbench/tables/grid.hpp"

#include <csv.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace pondwatch {
namespace {

// Fixed-width exports pad with NUL, DOS ends a file with Ctrl-Z, and joined files keep their byte-order marks.
std::string_view without_padding(std::string_view text) {
  constexpr std::string_view padding(" \t\r\n\0\x1A", 6);
  while (!text.empty()) {
    if (padding.find(text.front()) != std::string_view::npos) {
      text.remove_prefix(1);
    } else if (padding.find(text.back()) != std::string_view::npos) {
      text.remove_suffix(1);
    } else if (text.starts_with("\u00A0")) {
      text.remove_prefix(2);
    } else if (text.ends_with("\u00A0")) {
      text.remove_suffix(2);
    } else if (text.starts_with("\uFEFF")) {
      text.remove_prefix(3);
    } else {
      break;
    }
  }
  return text;
}

}  // namespace

// Receives libcsv's callbacks. They cannot stop the parser, so the first problem is kept and the rest is ignored.
class GridBuilder {
 public:
  explicit GridBuilder(char separator) {
    grid_.separator_ = separator;
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_space_func(&parser_, [](unsigned char letter) { return letter == ' ' ? 1 : 0; });
  }
  GridBuilder(const GridBuilder&) = delete;
  GridBuilder& operator=(const GridBuilder&) = delete;
  ~GridBuilder() { csv_free(&parser_); }

  Result<Grid> build(std::string_view text, bool sample) {
    grid_.text_.reserve(text.size());
    for (std::size_t at = 0; at < text.size() && !problem_; at += max_cell_bytes) {
      const auto block = text.substr(at, max_cell_bytes);
      if (csv_parse(&parser_, block.data(), block.size(), on_cell, on_row, this) != block.size()) {
        return fail("cannot read the table: {}", csv_strerror(csv_error(&parser_)));
      }
      if (csv_get_buffer_size(&parser_) > 2 * max_cell_bytes) refuse_long_cell();
    }
    // Strict only now: an inch mark inside a note is harmless, but a quote left open has swallowed rows.
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser_, on_cell, on_row, this) != 0) refuse("has a quote that is never closed");
    if (problem_ && !sample) return bad_input("row {} {}", line_, *problem_);
    return std::move(grid_);
  }

 private:
  static void on_cell(void* bytes, std::size_t size, void* self) {
    static_cast<GridBuilder*>(self)->add_cell({static_cast<const char*>(bytes), size});
  }
  static void on_row(int ending, void* self) { static_cast<GridBuilder*>(self)->end_row(ending); }

  void refuse(std::string problem) {
    if (!problem_) problem_ = std::move(problem);
  }
  void refuse_long_cell() {
    refuse(fmt::format("has a cell over the limit of {} bytes, or a quote that is never closed", max_cell_bytes));
  }

  // Two stray quotes make one cell of everything between them.
  [[nodiscard]] bool holds_rows(std::string_view text) const {
    if (text.find('\n') == std::string_view::npos || grid_.rows_.empty()) return false;
    const auto width = grid_.rows_.back().width;
    return width > 2 && std::ranges::count(text, grid_.separator_) >= width - 1 &&
           std::ranges::count_if(text, [](char letter) { return letter >= '0' && letter <= '9'; }) >= 2 * width;
  }

  void add_cell(std::string_view text) {
    if (problem_) return;
    if (text.size() > max_cell_bytes) return refuse_long_cell();
    if (holds_rows(text)) return refuse("has a stray quote that joins it to the rows below");
    if (++row_.width > max_table_columns) {
      return refuse(fmt::format("has more than the limit of {} columns", max_table_columns));
    }
    text = without_padding(text);
    if (text.empty()) return;
    // Empty cells take room only when something follows them.
    grid_.bounds_.resize(row_.first_cell + row_.width, grid_.bounds_.back());
    grid_.text_ += text;
    grid_.bounds_.push_back(static_cast<std::uint32_t>(grid_.text_.size()));
    row_.used = row_.width;
  }

  void end_row(int ending) {
    if (problem_) return;
    const bool rest_of_crlf = std::exchange(last_ending_, ending) == '\r' && ending == '\n' && row_.width == 0;
    if (rest_of_crlf) return;
    if (row_.used > 0) {
      if (grid_.rows_.size() == max_table_rows) {
        return refuse(fmt::format("is past the limit of {} rows; split the file", max_table_rows));
      }
      row_.line = line_;
      grid_.rows_.push_back(row_);
    }
    ++line_;
    row_ = {static_cast<std::uint32_t>(grid_.bounds_.size() - 1)};
  }

  csv_parser parser_{};
  Grid grid_;
  Grid::Row row_;
  std::uint32_t line_ = 1;
  int last_ending_ = 0;
  std::optional<std::string> problem_;
};

Result<Grid> Grid::split(std::string_view text, char separator, bool sample) {
  if (text.size() > max_table_bytes) return bad_input("it is larger than the limit of {} bytes", max_table_bytes);
  return GridBuilder(separator).build(text, sample);
}

void Grid::drop_first_column() {
  std::erase_if(rows_, [](const Row& row) { return row.used < 2; });
  for (auto& row : rows_) {
    ++row.first_cell;
    --row.width;
    --row.used;
  }
}

std::string_view Grid::cell(std::size_t row, std::size_t column) const {
  if (column >= rows_[row].used) return {};
  const auto index = rows_[row].first_cell + column;
  return std::string_view(text_).substr(bounds_[index], bounds_[index + 1] - bounds_[index]);
}

}  // namespace pondwatch
