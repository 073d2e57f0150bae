#pragma once

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "service/workbench/tables/water_log.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

inline Table table_of(std::string_view text, const ReadOptions& options = {}) {
  return must(Table::parse(text, "log.csv", options));
}

inline Result<WaterLog> try_water_log(std::string_view text, const ReadOptions& options = {}) {
  return read_water_log(PONDWATCH_TRY(Table::parse(text, "log.csv", options)), options);
}

// Whatever is wrong with a file has to be bad input, so that the command exits with 2.
template <class T>
std::string refusal(const Result<T>& result) {
  if (result) return "(accepted)";
  return result.error().bad_input ? result.error().message : "(not bad input)";
}

// "2026-03-01T21:00:00Z 28.1 4.6 -": the time, temperature, oxygen and pH.
inline std::string shown(const TimedValues& row) {
  auto text = rfc3339(row.time);
  for (const auto quantity : forecast_quantities) {
    text += row.values[quantity] ? fmt::format(" {}", *row.values[quantity]) : " -";
  }
  return text;
}

// Every reading as `shown` gives it but without its date, joined by '|'; or why the log is refused.
inline std::string readings(const Result<WaterLog>& log) {
  if (!log) return refusal(log);
  std::vector<std::string> all;
  for (const auto& row : log->rows.all()) all.push_back(shown(row).substr(11).erase(5, 4));
  return fmt::format("{}", fmt::join(all, "|"));
}

inline std::string readings(std::string_view text, const ReadOptions& options = {}) {
  return readings(try_water_log(text, options));
}

// The description and the tally, a line each.
inline std::string account(std::string_view text, const ReadOptions& options = {}) {
  const auto log = must(try_water_log(text, options));
  return fmt::format("{}\n{}", fmt::join(log.description, "\n"), log.tally.describe("used"));
}

}  // namespace pondwatch::test
