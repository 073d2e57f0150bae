#include "proto/types/record.hpp"

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {
constexpr std::array<std::string_view, 4> verdict_names{"accepted", "questioned", "duplicate", "refused"};
}

std::string_view name(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

std::optional<Verdict> parse_verdict(std::string_view text) { return parse_enum<Verdict>(verdict_names, text); }

}  // namespace pondwatch
