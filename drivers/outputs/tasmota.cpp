#include "drivers/outputs/tasmota.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/http/client.hpp"
#include "proto/system/secret.hpp"

namespace pondwatch {
namespace {

// For a whole request. Callers count on it when they ask shortly before they have to switch off.
constexpr Millis tasmota_time_limit = 3s;

class TasmotaRelay final : public Relay {
 public:
  explicit TasmotaRelay(TasmotaOutput output)
      : output_(std::move(output)), power_command_(fmt::format("Power{}", output_.relay)) {}

  Result<std::optional<Millis>> prepare(Millis on_for) override {
    PONDWATCH_TRY(switch_off());
    // Not set here, as it governs the device's other relays too, and one of those may be an aerator.
    if (PONDWATCH_TRY(send("PowerOnState")) != 0) {
      return fail("the relay could switch itself on after a power cut; enter PowerOnState 0 in its console");
    }
    const auto pulse = pulse_time_for(on_for);
    PONDWATCH_TRY(set(fmt::format("PulseTime{}", output_.relay), pulse.setting));
    return pulse.span;
  }

  Result<> switch_on() override { return set(power_command_, 1); }
  Result<bool> is_on() override { return PONDWATCH_TRY(send(power_command_)) != 0; }
  Result<> switch_off() override { return set(power_command_, 0); }

 private:
  Result<> set(const std::string& command, int value) const {
    const int stated = PONDWATCH_TRY(send(command, value));
    if (stated != value) return fail("the relay answers {} to {} {}", stated, command, value);
    return {};
  }

  Result<int> send(const std::string& command, std::optional<int> value = std::nullopt) const {
    HttpRequest request{.method = "GET",
                        .address = {fmt::format("http://{}", host_and_port(output_.host, output_.port)), "/cm"},
                        .query = {{"cmnd", value ? fmt::format("{} {}", command, *value) : command}},
                        .max_reply_bytes = max_payload_bytes};
    if (output_.password_file) {
      request.query.emplace_back("user", "admin");
      request.query.emplace_back("password", PONDWATCH_TRY(read_secret(*output_.password_file)));
    }
    const auto reply = HttpCall(std::move(request), {}, tasmota_time_limit).await_reply();
    if (!reply) return fail("no answer from the relay at {}; check its power and network", output_.host);
    if (reply->status != 200) return fail("the relay answers HTTP {}; check `host` and `password_file`", reply->status);
    return parse_tasmota_answer(reply->body, command);
  }

  TasmotaOutput output_;
  std::string power_command_;
};

}  // namespace

PulseTime pulse_time_for(Millis on_for) {
  constexpr int last_setting_in_tenths = 111;
  constexpr int setting_for_zero_seconds = 100;
  const auto tenths = std::max(TenthsOfSeconds{1}, std::chrono::ceil<TenthsOfSeconds>(on_for));
  if (tenths.count() <= last_setting_in_tenths) return {static_cast<int>(tenths.count()), tenths};
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(on_for);
  return {static_cast<int>(seconds.count()) + setting_for_zero_seconds, seconds};
}

Result<int> parse_tasmota_answer(std::string_view body, const std::string& command) {
  const auto root = parse_payload(body).value_or(nlohmann::json());
  const auto wanted = lower(command);
  for (const auto& entry : root.items()) {
    // A device with one relay leaves its number out.
    const auto key = lower(entry.key());
    if (key != wanted && key + "1" != wanted) continue;
    const auto& value = entry.value().contains("Set") ? entry.value().at("Set") : entry.value();
    if (value == "ON" || value == "OFF") return value == "ON" ? 1 : 0;
    if (value.is_number_unsigned() && value.get<std::uint64_t>() <= 0xFFFF) return value.get<int>();
  }
  return fail("the relay answers {} with \"{}\"; check `relay` and `password_file`", command, printable(body, 60));
}

std::unique_ptr<Relay> make_tasmota_relay(const TasmotaOutput& output) {
  return std::make_unique<TasmotaRelay>(output);
}

}  // namespace pondwatch
