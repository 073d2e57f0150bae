#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "proto/types/quantity.hpp"
#include "service/workbench/tables/time_column.hpp"

// Which of a log's columns holds what.
namespace pondwatch {

// What --column said, by field. nullopt: the user wants the field left out.
using NamedColumns = std::map<std::string, std::optional<std::size_t>, std::less<>>;

// `fields` are those allowed besides `time`, `date` and `clock`.
Result<NamedColumns> read_named_columns(const Table& table, const ReadOptions& options,
                                        std::span<const std::string_view> fields);

// Finds and reads the time column, or the date and clock columns, and adds a line to `description`.
Result<TimeColumn> read_log_times(const Table& table, const NamedColumns& named, const ReadOptions& options,
                                  std::vector<std::string>& description);

// The quantity's values in our unit, one per row; empty if the table has no column for it. Adds to `description`.
Result<std::vector<std::optional<double>>> read_quantity(const Table& table, const NamedColumns& named,
                                                         Quantity quantity, std::vector<std::string>& description);

// `column 3, "pH"`.
std::string describe_column(const Table& table, std::size_t column);

// A line for each of the table's notes.
std::vector<std::string> describe_layout(const Table& table);

}  // namespace pondwatch
