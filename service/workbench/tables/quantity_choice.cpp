#include "service/workbench/tables/quantity_choice.hpp"

#include <algorithm>
#include <tuple>

#include "service/workbench/tables/column_names.hpp"

namespace pondwatch {
namespace {

using sources::Unit;

// A weather station's thermometer stands next to its hygrometer.
bool is_beside_humidity(const Table& table, std::size_t column) {
  const auto humid = [&](std::size_t other) {
    return other < table.written_columns() &&
           Heading(table.heading(other)).has({"humidity", "humi", "hum", "rh", "湿度", "濕度"});
  };
  return humid(column - 1) || humid(column + 1);
}

// The first cell that begins as a number does, or nothing.
std::string_view first_number(const Table& table, std::size_t column) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto cell = table.cell(row, column);
    if (is_value_cell(cell) || is_value_cell(split_off_unit(cell).number)) return cell;
  }
  return {};
}

struct QuantityCandidate {
  std::size_t column = 0;
  std::optional<Unit> unit;
  bool has_numbers = false;
  std::vector<bool> merit;  // Compared in order. Columns that tie are ambiguous.
};

QuantityCandidate weigh_column(const Table& table, std::size_t column, Quantity quantity) {
  const Heading heading(table.heading(column));
  const auto cell = first_number(table, column);
  const auto in_cell = sources::parse_unit(quantity, plain_forms(split_off_unit(cell).unit));
  const auto in_heading = unit_in_heading(heading, quantity);
  QuantityCandidate candidate{column, in_heading ? in_heading : in_cell, !cell.empty()};
  auto& merit = candidate.merit;
  merit = {candidate.has_numbers, name_key(table.names()[column]) == name_key(name(quantity))};
  if (quantity == Quantity::temperature) {
    merit.push_back(!names_other_probe(heading));
    // English air is no candidate, so this "air" is Indonesian water.
    merit.push_back(
        heading.has({"water", "watertemp", "watertemperature", "wtemp", "wtmp", "pond", "水", "agua", "air", "nước"}));
    merit.push_back(!is_beside_humidity(table, column));
    merit.push_back(candidate.unit != Unit::fahrenheit);
  } else if (quantity != Quantity::oxygen) {
    merit.push_back(candidate.unit == Unit::mg_l);
  }
  merit.push_back(!heading.has({"raw", "uncorrected", "uncompensated"}));
  // "% local" and "% CB" allow for the air's pressure, as the conversion expects.
  merit.push_back(heading.has({"adj", "adjusted", "corrected", "compensated", "local", "cb"}));
  return candidate;
}

// Whether it goes past what mg/L can be, as a percentage does that has no unit.
bool is_past_concentration(const Table& table, std::size_t column) {
  const auto number = read_number(first_number(table, column));
  return number.with_point.value_or(number.with_comma.value_or(0)) > facts(Quantity::oxygen).most;
}

// "p1_temperature" and "p2_water_temperature" are two ponds', however the second is worded.
bool are_numbered_apart(const Table& table, std::size_t a, std::size_t b) {
  const auto numbers = [&](std::size_t column) {
    const Heading heading(table.heading(column));
    std::string found;
    for (const auto& word : std::span(heading.words()).first(heading.leading_words())) {
      if (word.size() == 1 && is_ascii_digit(word.front())) found += word;
    }
    return found;
  };
  return std::min(a, b) >= table.written_columns() && !numbers(a).empty() && !numbers(b).empty() &&
         numbers(a) != numbers(b);
}

// Whether choosing `best` would lose a tenth of the rows' oxygen, which only `other` has.
bool fills_gaps_of(const Table& table, std::size_t other, std::size_t best) {
  std::size_t filled = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    filled += table.header_has(table.header_of(row), best) && is_blank_cell(table.cell(row, best)) &&
              is_value_cell(table.cell(row, other));
  }
  return 10 * filled > table.rows();
}

Result<std::optional<std::size_t>> best_candidate(LogColumns& columns, std::vector<QuantityCandidate> candidates,
                                                  Quantity quantity, bool must_be_clear) {
  if (candidates.empty()) return std::nullopt;
  std::ranges::stable_sort(candidates, std::greater(), &QuantityCandidate::merit);
  const auto& best = candidates.front();
  if (candidates.size() == 1 || !candidates[1].has_numbers || !must_be_clear) return best.column;
  const auto& table = columns.table();
  const auto rival = candidates[1].column;
  const bool in_doubt = candidates[1].merit == best.merit || are_numbered_apart(table, best.column, rival) ||
                        (quantity == Quantity::oxygen && fills_gaps_of(table, rival, best.column));
  if (!in_doubt) return best.column;
  const auto problem = fmt::format("{0} is ambiguous: it could be {1} or {2}. Choose with --column {0}=NAME",
                                   name(quantity), columns.describe(best.column), columns.describe(rival));
  if (!facts(quantity).changes_slowly) return bad_input("{}: {}", columns.table().source(), problem);
  columns.description.push_back(problem);
  return std::nullopt;
}

Result<QuantityChoice> choose_among(LogColumns& columns, std::vector<QuantityCandidate> candidates, Quantity quantity) {
  std::vector<QuantityCandidate> percentages;
  std::ranges::copy_if(candidates, std::back_inserter(percentages),
                       [](const auto& one) { return one.unit == Unit::percent && one.has_numbers; });
  std::erase_if(candidates, [](const auto& one) { return one.unit == Unit::percent || one.unit == Unit::other; });
  if (!percentages.empty()) std::erase_if(candidates, [](const auto& one) { return !one.has_numbers; });
  if (quantity == Quantity::oxygen &&
      std::ranges::any_of(candidates, [](const auto& one) { return one.unit && one.has_numbers; })) {
    std::erase_if(candidates,
                  [&](const auto& one) { return !one.unit && is_past_concentration(columns.table(), one.column); });
  }
  const auto chosen = PONDWATCH_TRY(best_candidate(columns, std::move(candidates), quantity, true));
  const auto saturation = PONDWATCH_TRY(best_candidate(columns, std::move(percentages), quantity, !chosen));
  return chosen ? QuantityChoice{chosen, saturation} : QuantityChoice{saturation};
}

// Whoever imports a log and is told nothing believes that its oxygen is in.
Result<> check_no_oxygen_is_lost(const LogColumns& columns, std::size_t header) {
  const auto& table = columns.table();
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const Heading heading(table.heading(column));
    if (!columns.is_free(column) || !table.header_has(header, column)) continue;
    if (table.is_garbled(column) || !may_name_oxygen(heading) || first_number(table, column).empty()) continue;
    const bool converted = unit_in_heading(heading, Quantity::oxygen) != Unit::other;
    return bad_input("{}: {} {}, or go without oxygen with --column do_mg_l=", table.source(), columns.describe(column),
                     converted ? "may be the oxygen. Take it with --column do_mg_l=NAME"
                               : "is oxygen in a unit that is not converted. Convert it to mg/L");
  }
  return {};
}

}  // namespace

std::string unit_with_basis(Quantity quantity) {
  const auto& row = facts(quantity);
  return row.basis.name.empty() ? std::string(row.unit) : fmt::format("{} as {}", row.unit, row.basis.name);
}

Result<std::vector<QuantityChoice>> choose_quantity_columns(LogColumns& columns, Quantity quantity) {
  const auto& table = columns.table();
  if (columns.is_named(name(quantity)))
    return std::vector(table.headers(), QuantityChoice{columns.named(name(quantity))});
  std::vector<QuantityCandidate> all;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    if (columns.is_free(column) && names_quantity(Heading(table.heading(column)), quantity)) {
      all.push_back(weigh_column(table, column, quantity));
    }
  }
  std::vector<QuantityChoice> choices;
  for (std::size_t header = 0; header < table.headers(); ++header) {
    auto candidates = all;
    std::erase_if(candidates, [&](const auto& one) { return !table.header_has(header, one.column); });
    const auto chosen = choices.emplace_back(PONDWATCH_TRY(choose_among(columns, candidates, quantity))).chosen;
    const bool has_numbers = chosen && std::ranges::find(all, *chosen, &QuantityCandidate::column)->has_numbers;
    if (quantity == Quantity::oxygen && !has_numbers) PONDWATCH_TRY(check_no_oxygen_is_lost(columns, header));
    const auto other = std::ranges::find(candidates, Unit::other, &QuantityCandidate::unit);
    if (!chosen && other != candidates.end()) {
      columns.description.push_back(fmt::format("passed over: {}, which is not in {}", columns.describe(other->column),
                                                unit_with_basis(quantity)));
    }
  }
  return choices;
}

}  // namespace pondwatch
