#pragma once

#include <span>

#include "service/workbench/tables/quantity_column.hpp"

namespace pondwatch {

// A log's values, each with an entry for every row of the table.
struct LogValues {
  std::vector<std::optional<Time>> times;
  PerQuantity<RowValues> values;
  RowValues saturation;
  bool has_clock = true;
};

// Works out mg/L from the saturation in `rows`, which are one pond's, by rising time. Fails if none can be.
Result<> convert_saturation(LogColumns& columns, std::span<const std::uint32_t> rows, LogValues& log);

}  // namespace pondwatch
