#include "proto/devices/record_lists.hpp"

#include <algorithm>
#include <set>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"

namespace pondwatch::sources {
namespace {

// "2026-1-2 9:55" is 2026, 1, 2, 9 and 55.
std::vector<double> numbers_in(std::string_view time) {
  if (const auto count = parse_finite(time)) return {*count};
  std::vector<double> numbers;
  bool in_number = false;
  for (const char letter : time) {
    const bool digit = letter >= '0' && letter <= '9';
    if (digit && !in_number) numbers.push_back(0);
    if (digit) numbers.back() = 10 * numbers.back() + (letter - '0');
    in_number = digit;
  }
  return numbers;
}

// Everything up to the clock.
std::string_view date_in(std::string_view time) { return time.substr(0, time.find(' ') + 1); }

}  // namespace

void sort_newest_first(std::vector<ListedRecord>& records) {
  const auto sorts_by_its_numbers = [&](const ListedRecord& record) {
    const auto& time = record.time;
    const bool year_first = time.find_first_not_of("0123456789") == 4;
    const bool has_am_or_pm = lower(time).ends_with('m');
    return !has_am_or_pm && (time.empty() || year_first || date_in(time) == date_in(records.front().time));
  };
  if (!std::ranges::all_of(records, sorts_by_its_numbers)) {
    std::ranges::reverse(records);
    return;
  }
  std::ranges::stable_sort(records, std::ranges::greater(),
                           [](const ListedRecord& record) { return numbers_in(record.time); });
}

bool ids_count_records(const std::vector<ListedRecord>& records) {
  constexpr Millis longest_poll_of_probes = 20s;
  constexpr double highest_probe_number = 255;
  constexpr std::size_t shortest_uuid = 20;
  std::set<std::string_view> ids;
  for (std::size_t index = 0; index < records.size(); ++index) {
    const auto& record = records[index];
    const auto number = parse_finite(record.id);
    if (!ids.insert(record.id).second || (!number && record.id.size() < shortest_uuid)) return false;
    if (index == 0) continue;
    const auto& newer = records[index - 1];
    const auto time = parse_device_time(record.time);
    const auto newer_time = parse_device_time(newer.time);
    if (time && newer_time && *newer_time - *time < longest_poll_of_probes) return false;
    if (number && *number <= highest_probe_number && parse_finite(newer.id) != *number + 1) return false;
  }
  // Probes are numbered from 0 or 1 in every message, and records only in the first.
  return parse_finite(records.back().id).value_or(2) > 1;
}

}  // namespace pondwatch::sources
