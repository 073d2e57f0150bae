#include <algorithm>
#include <cmath>

#include "proto/base/strings.hpp"
#include "service/reports/feed_plan_output.hpp"
#include "service/web/api.hpp"
#include "service/web/json.hpp"

namespace pondwatch::web {

Response get_plan(const Site& site, const Request& request) {
  const auto text = request.parameter("days");
  const double days = text ? std::clamp(parse_finite(*text).value_or(0), 0.0, 1000.0) : 7;
  if (days != std::floor(days)) return refusal(400, "bad_request", "`days` has to be a whole number");
  const auto plan = plan_farm_feed(site.farm, site.feeding, site.clock.now().wall, static_cast<int>(days));
  if (plan) return json_response(feed_plan_json(*plan));
  const auto& error = plan.error();
  return error.bad_input ? refusal(400, "bad_request", error.message) : refusal(503, "no_history", error.message);
}

}  // namespace pondwatch::web
