#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/system/log.hpp"
#include "service/web/api.hpp"
#include "service/web/json.hpp"

namespace pondwatch::web {
namespace {

constexpr Millis hand_reading_clock_slack = 2min;

// Stricter than for a probe, whose message is salvaged: a person can be asked to look again, and a slip of the finger
// should raise no sensor alert.
OrRefusal<std::string> hand_reading(const Json& body, Time now) {
  const auto refuse = [](std::string_view code, std::string_view why) {
    return tl::unexpected(refusal(422, code, why));
  };
  Reading reading{.sensor = std::string(hand_sensor)};
  for (const auto quantity : measured_quantities) {
    const auto value = body.value(std::string(name(quantity)), Json());
    if (value.is_null()) continue;
    if (!value.is_number() || !possible(quantity, value.get<double>())) {
      return refuse("impossible_reading", fmt::format("pond water cannot have this `{}`", name(quantity)));
    }
    reading.values[quantity] = value.get<double>();
  }
  if (!any_known(reading.values)) return refuse("refused", "a reading needs a quantity such as `do_mg_l`");
  if (all_zero(reading.values)) return refuse("impossible_reading", "leave out what was not measured, instead of 0");
  if (!body.value("time", Json()).is_null()) {
    reading.time = parse_rfc3339(text_member(body, "time"));
    if (!reading.time) return refuse("refused", "`time` has to be a time such as 2026-03-01T21:00:00Z");
    if (*reading.time > now + hand_reading_clock_slack) return refuse("future_reading", "`time` is in the future");
  }
  return encode(reading);
}

}  // namespace

Response submit(const Site& site, const Visitor& visitor, std::string_view pond, Inbox inbox, std::string_view body) {
  if (visitor.role != Role::farm_operator) return refusal(403, "read_only", "only an operator may change anything");
  auto message = parse_object(body);
  if (!message) return refusal(400, "bad_request", "the body has to be a JSON object");
  if (visitor.user) (*message)["by"] = *visitor.user;
  if (text_member(*message, "by").empty()) (*message)["by"] = "dashboard";

  auto payload = inbox == Inbox::telemetry ? hand_reading(*message, site.clock.now().wall) : json_text(*message);
  if (!payload) return payload.error();
  const auto receipt = site.backend.submit(pond, inbox, *payload);
  if (!receipt) return refusal(503, "busy", receipt.error().message);

  auto json = as_json(*receipt);
  if (receipt->verdict == Verdict::refused) {
    json["error"] = "refused";
    return json_response(json, 422);
  }
  if (inbox == Inbox::telemetry) {  // A reading has no field for who took it.
    log::info("pond {}: hand reading by {}: {}", pond, printable(text_member(*message, "by")), *payload);
  }
  return json_response(json);
}

}  // namespace pondwatch::web
