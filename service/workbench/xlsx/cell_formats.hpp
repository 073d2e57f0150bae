#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// A workbook keeps dates and percentages as plain numbers. Only a cell's format tells them apart.
namespace pondwatch::xlsx {

enum class Format : std::uint8_t { number, date, clock, percent };

// Of the formats that every workbook has without naming them.
Format built_in_format(int id);
// Of a code such as "dd/mm/yyyy hh:mm".
Format format_of_code(std::string_view code);

// The number as text that can be read one way only. Days count from 1900, or from 1904 on old Macs.
std::string shown(double value, Format format, bool from_1904);

}  // namespace pondwatch::xlsx
