#include "proto/types/record.hpp"

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {
constexpr std::array<std::string_view, 5> verdict_names{"accepted", "questioned", "duplicate", "refused", "unsaved"};
}

double record::Calibration::slope() const {
  return points.size() < 2 ? 1 : (points[1].actual - points[0].actual) / (points[1].measured - points[0].measured);
}

double record::Calibration::corrected(double measured) const {
  return points.empty() ? measured : points[0].actual + slope() * (measured - points[0].measured);
}

std::string_view name(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

std::optional<Verdict> parse_verdict(std::string_view text) { return parse_enum<Verdict>(verdict_names, text); }

}  // namespace pondwatch
