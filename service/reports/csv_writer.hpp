#pragma once

#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace pondwatch {

// Comma-separated UTF-8 that opens safely in a spreadsheet.
class CsvWriter {
 public:
  explicit CsvWriter(std::ostream& out) : out_(out) {}

  // Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers such as "-1.5" are left alone.
  CsvWriter& text(std::string_view value);
  // Whole numbers in full, others to 10 significant digits. Empty if missing or not finite.
  CsvWriter& number(std::optional<double> value);
  void end_row();
  // A whole row of text.
  void row(std::span<const std::string> cells);

 private:
  std::ostream& out_;
  std::string row_;
  bool started_ = false;
};

// As CsvWriter::number writes it.
std::string csv_number(std::optional<double> value);
// The same, rounded to the six significant digits that a prediction has.
std::string csv_six_digits(double value);

}  // namespace pondwatch
