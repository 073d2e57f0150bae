// Any bytes, read as a table, a water log and a feed log, give sound rows or an error that can be printed.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <sstream>

#include "service/reports/csv_writer.hpp"
#include "service/workbench/tables/feed_log.hpp"
#include "service/workbench/tables/table_writer.hpp"
#include "service/workbench/tables/water_log.hpp"

namespace pondwatch {
namespace {

template <class T>
bool was_read(const Result<T>& result) {
  if (!result && !(result.error().bad_input && is_utf8(result.error().message))) std::abort();
  return result.has_value();
}

void read_every_way(std::string_view bytes) {
  static const ReadOptions options{.default_zone = Zone::find("Europe/Berlin").value()};
  const auto table = Table::parse(bytes, "fuzz.csv", options);
  if (!was_read(table)) return;
  std::ostringstream out;
  write_table(out, *table, {});
  if (!is_utf8(out.str())) std::abort();

  const auto water = read_water_log(*table, options);
  const auto rows = was_read(water) ? water->rows.all() : std::vector<TimedValues>();
  if (std::ranges::adjacent_find(rows, std::greater_equal(), &TimedValues::time) != rows.end()) std::abort();
  const auto feed = read_feed_log(*table, options);
  if (was_read(feed) && feed->rows.size() != table->rows()) std::abort();
}

}  // namespace
}  // namespace pondwatch

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  pondwatch::read_every_way({reinterpret_cast<const char*>(data), size});
  return 0;
}
