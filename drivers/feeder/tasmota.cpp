#include "drivers/feeder/tasmota.hpp"

#include <httplib.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/mqtt/settings.hpp"

namespace pondwatch {
namespace {

class TasmotaActuator final : public Actuator {
 public:
  explicit TasmotaActuator(TasmotaOutput output)
      : output_(std::move(output)), power_(fmt::format("Power{}", output_.relay)) {}

  Result<std::optional<Millis>> arm(Millis run) override {
    PONDWATCH_TRY(stop());
    // Not set here, as it governs the device's other relays too, and one of those may be an aerator.
    if (PONDWATCH_TRY(send("PowerOnState")) != 0) {
      return fail("the relay could restart the motor after a power cut; enter PowerOnState 0 in its console");
    }
    const auto pulse = pulse_time_for(run);
    PONDWATCH_TRY(set(fmt::format("PulseTime{}", output_.relay), pulse.setting));
    return pulse.span;
  }

  Result<> start() override { return set(power_, 1); }
  Result<bool> running() override { return PONDWATCH_TRY(send(power_)) != 0; }
  Result<> stop() override { return set(power_, 0); }

 private:
  Result<> set(const std::string& command, int value) const {
    const int stated = PONDWATCH_TRY(send(command, value));
    if (stated != value) return fail("the relay answers {} to {} {}", stated, command, value);
    return {};
  }

  Result<int> send(const std::string& command, std::optional<int> value = std::nullopt) const {
    httplib::Params query{{"cmnd", value ? fmt::format("{} {}", command, *value) : command}};
    if (output_.password_file) {
      query.insert({{"user", "admin"}, {"password", PONDWATCH_TRY(read_secret(*output_.password_file))}});
    }
    httplib::Client client(output_.host, output_.port);
    client.set_connection_timeout(2s);
    client.set_read_timeout(2s);
    client.set_write_timeout(2s);
    std::string body;
    const auto deadline = std::chrono::steady_clock::now() + 5s;
    const auto reply = client.Get("/cm", query, {}, [&](const char* bytes, std::size_t size) {
      body.append(bytes, size);
      return body.size() < max_payload_bytes && std::chrono::steady_clock::now() < deadline;
    });
    if (!reply) return fail("no answer from the relay at {}; check its power and network", output_.host);
    if (reply->status != 200) return fail("the relay answers HTTP {}; check `host` and `password_file`", reply->status);
    return parse_tasmota_answer(body, command);
  }

  TasmotaOutput output_;
  std::string power_;
};

}  // namespace

PulseTime pulse_time_for(Millis run) {
  const auto tenths = std::max(TenthsOfSeconds{1}, std::chrono::ceil<TenthsOfSeconds>(run));
  if (tenths.count() <= 111) return {static_cast<int>(tenths.count()), tenths};
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(run);
  return {static_cast<int>(seconds.count()) + 100, seconds};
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

std::unique_ptr<Actuator> make_tasmota_actuator(const TasmotaOutput& output) {
  return std::make_unique<TasmotaActuator>(output);
}

}  // namespace pondwatch
