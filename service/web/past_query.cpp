#include "service/web/past_query.hpp"

#include <cmath>

#include "proto/base/strings.hpp"

namespace pondwatch::web {
namespace {

Result<Time> time_parameter(const Request& request, std::string_view key, Time fallback) {
  const auto text = request.parameter(key);
  const auto time = text ? parse_rfc3339(*text) : fallback;
  if (!time) return bad_input("`{}` has to be a time such as 2026-03-01T21:00:00Z", key);
  return *time;
}

}  // namespace

Result<std::size_t> count_parameter(const Request& request, std::string_view key, int fallback, int most) {
  const auto text = request.parameter(key);
  const double count = text ? parse_finite(*text).value_or(0) : fallback;
  if (count < 1 || count > most || count != std::floor(count)) {
    return bad_input("`{}` has to be a whole number from 1 to {}", key, most);
  }
  return static_cast<std::size_t>(count);
}

Result<std::size_t> limit_parameter(const Request& request) { return count_parameter(request, "limit", 200, 1000); }

Result<store::Period> period_parameters(const PastQuery& query, Millis span) {
  const auto to = PONDWATCH_TRY(time_parameter(query.request, "to", query.site.clock.now().wall));
  const auto from = PONDWATCH_TRY(time_parameter(query.request, "from", to - span));
  if (from >= to) return bad_input("`from` has to be before `to`");
  return store::Period{from, to};
}

}  // namespace pondwatch::web
