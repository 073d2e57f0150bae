#pragma once

#include <string>
#include <string_view>

// The words in dates, in English, Chinese, Indonesian, Spanish, Vietnamese, Portuguese and German.
namespace pondwatch {

// From 1, for a month's name or its first three or more letters, in lower case; else 0.
int month_of_name(std::string_view word);

// In lower-case ASCII, with English months and without weekdays, so that one grammar reads "2024年4月8日 下午12時00分"
// and "martes, 14 de enero de 2025" too.
std::string western_stamp(std::string_view cell);

}  // namespace pondwatch
