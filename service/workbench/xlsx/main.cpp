// xlsx_to_text WORKBOOK SHEET writes a sheet to standard output, and to standard error the sheets that it passed over.
// With an empty SHEET it takes the only one that has a table. Exit code 2 is a refusal, with its reason.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>
#include <sys/resource.h>

#include <algorithm>
#include <iostream>
#include <optional>

#include "service/workbench/xlsx/sheets.hpp"

namespace pondwatch::xlsx {
namespace {

void lower_limit(decltype(RLIMIT_AS) resource, rlim_t most) {
  rlimit limit{};
  ::getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  ::setrlimit(resource, &limit);
}

std::string quoted_names(const std::vector<Sheet>& sheets) {
  constexpr std::size_t most_listed = 20;
  std::vector<std::string> names;
  for (const auto& sheet : sheets) {
    if (names.size() < most_listed) names.push_back('"' + sheet.name + '"');
  }
  return fmt::format("{}{}", fmt::join(names, ", "), sheets.size() > most_listed ? " and more" : "");
}

void write_sheet(const std::string& path, const std::string& wanted) {
  Workbook workbook(path);
  std::optional<SheetContent> chosen;
  std::vector<Sheet> others;
  for (const auto& sheet : workbook.sheets()) {
    const bool may_be = wanted.empty() ? !sheet.hidden : ::strcasecmp(sheet.name.c_str(), wanted.c_str()) == 0;
    auto content = may_be ? workbook.read(sheet) : SheetContent();
    if (!may_be || (wanted.empty() && content.rows_with_numbers == 0)) {
      others.push_back(sheet);
      continue;
    }
    if (chosen) {
      throw Refusal(fmt::format("several of its sheets have numbers. Choose one of {} with --sheet NAME",
                                quoted_names(workbook.sheets())));
    }
    chosen = std::move(content);
  }
  if (!chosen && wanted.empty()) throw Refusal("none of its sheets has a number");
  if (!chosen) throw Refusal(fmt::format("it has no sheet \"{}\". Its sheets are {}", wanted, quoted_names(others)));
  if (!others.empty()) std::cerr << "the sheet" << (others.size() == 1 ? " " : "s ") << quoted_names(others);
  if (!std::cout.write(chosen->text.data(), std::ssize(chosen->text)).flush()) throw std::bad_alloc();
}

}  // namespace
}  // namespace pondwatch::xlsx

int main(int count, char** arguments) {
  namespace xlsx = pondwatch::xlsx;
  constexpr rlim_t most_memory_bytes = rlim_t{1} << 30U;
  constexpr rlim_t most_seconds = 120;
  xlsx::lower_limit(RLIMIT_AS, most_memory_bytes);
  xlsx::lower_limit(RLIMIT_CPU, most_seconds);
  xlsx::lower_limit(RLIMIT_CORE, 0);
  if (count != 3) return 1;
  try {
    xlsx::write_sheet(arguments[1], arguments[2]);
    return 0;
  } catch (const xlsx::Refusal& refusal) {
    std::cerr << refusal.what();
  } catch (const std::bad_alloc&) {
    std::cerr << "the workbook needs more memory than there is, or than the limit of 1 GiB; save the sheet as CSV";
  } catch (const std::exception& error) {
    std::cerr << "the workbook is damaged: " << error.what();
  }
  return 2;
}
