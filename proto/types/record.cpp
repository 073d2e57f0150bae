#include "proto/types/record.hpp"

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {
constexpr std::array<std::string_view, 4> verdict_names{"accepted", "questioned", "duplicate", "refused"};
}

Values record::Lab::quantities() const {
  Values found;
  for (const auto& [key, value] : values) {
    const auto quantity = parse_measured_quantity(key);
    if (quantity && facts(*quantity).changes_slowly && possible(*quantity, value)) found[*quantity] = value;
  }
  return found;
}

std::string_view name(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

std::optional<Verdict> parse_verdict(std::string_view text) { return parse_enum<Verdict>(verdict_names, text); }

}  // namespace pondwatch
