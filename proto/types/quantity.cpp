#include "proto/types/quantity.hpp"

#include <algorithm>

namespace pondwatch {

std::string_view name(Quantity quantity) { return facts(quantity).name; }

std::optional<Quantity> parse_quantity(std::string_view text) {
  const auto* row = std::ranges::find(quantity_table, text, &QuantityFacts::name);
  return row == quantity_table.end() ? std::nullopt : std::optional(row->quantity);
}

std::optional<Quantity> parse_measured_quantity(std::string_view text) {
  const auto quantity = parse_quantity(text);
  return quantity && is_measured(*quantity) ? quantity : std::nullopt;
}

std::string measured_quantity_names() {
  std::string names;
  for (const auto quantity : measured_quantities) {
    if (!names.empty()) names += quantity == measured_quantities.back() ? " or " : ", ";
    names += name(quantity);
  }
  return names;
}

bool any_known(const Values& values) {
  return std::ranges::any_of(values.items, [](const auto& value) { return value.has_value(); });
}

bool possible(Quantity quantity, double value) {
  const auto& row = facts(quantity);
  // Failed probes send exactly these.
  if (quantity == Quantity::temperature && value == -1) return false;
  if (quantity == Quantity::ph && (value == row.least || value == row.most)) return false;
  return value >= row.least && value <= row.most;
}

bool all_zero(const Values& values) {
  // Zero is a true value for salt, ammonia and the like, so temperature or pH has to be among the zeros.
  const auto is_zero = [&](Quantity quantity) { return values[quantity] == 0.0; };
  const auto is_blank = [&](Quantity quantity) { return values[quantity].value_or(0) == 0; };
  return std::ranges::all_of(all_quantities, is_blank) && std::ranges::count_if(all_quantities, is_zero) > 1 &&
         (is_zero(Quantity::temperature) || is_zero(Quantity::ph));
}

}  // namespace pondwatch
