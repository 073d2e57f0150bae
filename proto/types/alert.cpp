#include "proto/types/alert.hpp"

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {
constexpr std::array<std::string_view, 6> alert_kind_names{"water", "forecast", "sensor", "feeder", "bloom", "system"};
constexpr std::array<std::string_view, 4> alert_event_names{"raised", "changed", "acknowledged", "cleared"};
constexpr std::array<std::string_view, 3> trend_names{"steady", "falling", "rising"};
}  // namespace

std::string_view name(AlertKind kind) { return alert_kind_names.at(static_cast<std::size_t>(kind)); }
std::string_view name(AlertEvent event) { return alert_event_names.at(static_cast<std::size_t>(event)); }
std::string_view name(Trend trend) { return trend_names.at(static_cast<std::size_t>(trend)); }

std::optional<AlertKind> parse_alert_kind(std::string_view text) {
  return parse_enum<AlertKind>(alert_kind_names, text);
}
std::optional<AlertEvent> parse_alert_event(std::string_view text) {
  return parse_enum<AlertEvent>(alert_event_names, text);
}
std::optional<Trend> parse_trend(std::string_view text) { return parse_enum<Trend>(trend_names, text); }

}  // namespace pondwatch
