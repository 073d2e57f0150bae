#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "service/workbench/tables/stamp.hpp"
#include "service/workbench/tables/table.hpp"

namespace pondwatch {

// The order in "dmy", "%d/%m/%Y" or "DD/MM/YYYY".
std::optional<DateOrder> order_of_format(std::string_view format);

// The one order in which every date of the column exists. `stamps` has an entry for each row.
Result<DateOrder> settle_date_order(const Table& table, std::size_t column,
                                    std::span<const std::optional<Stamp>> stamps);

}  // namespace pondwatch
