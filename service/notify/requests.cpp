#include "service/notify/requests.hpp"

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "proto/base/base64.hpp"
#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/system/secret.hpp"
#include "service/text/texts.hpp"

namespace pondwatch::notify {
namespace {

constexpr std::size_t ntfy_body_bytes = 4000;  // From 4,096, ntfy makes the text an attachment.
constexpr std::size_t notice_message_bytes = 900;

std::string hmac_sha256(std::string_view key, std::string_view text) {
  std::string digest(crypto_auth_hmacsha256_BYTES, '\0');
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, reinterpret_cast<const unsigned char*>(key.data()), key.size());
  crypto_auth_hmacsha256_update(&state, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  crypto_auth_hmacsha256_final(&state, reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

// On one line, so that a name cannot pose as a notice of its own.
std::string one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return printable(text, notice_message_bytes);
}

std::string_view reason_name(const Notice& notice) { return reason_names.at(static_cast<std::size_t>(notice.reason)); }

std::string notice_line(const Notice& notice, bool late, const FarmSettings& farm) {
  const auto& texts = Texts::in(farm.language);
  const auto& alert = notice.alert;
  const char* pattern = late ? "%F %R" : "%R";
  const bool shelved = notice.reason == Reason::acknowledged && alert.shelved_until;
  auto line = texts(fmt::format("notify.line.{}", shelved ? "shelved" : reason_name(notice)),
                    {{"message", one_line(alert.message)},
                     {"time", farm.zone.format(alert.time, pattern)},
                     {"since", farm.zone.format(alert.since, pattern)},
                     {"until", farm.zone.format(alert.shelved_until.value_or(alert.time), pattern)},
                     {"by", one_line(alert.acknowledged_by.value_or("?"))},
                     {"worst", texts.label(alert.worst)}});
  if (notice.missed.empty() || notice.missed == alert.message) return line;
  return line + texts("notify.missed", {{"message", one_line(notice.missed)}});
}

std::string batch_text(const Batch& batch, const FarmSettings& farm, std::size_t limit) {
  const auto& texts = Texts::in(farm.language);
  std::string text = batch.late ? texts("notify.late") : "";
  for (std::size_t i = 0; i < batch.notices.size(); ++i) {
    const auto line = notice_line(batch.notices[i], batch.late, farm);
    const auto rest = texts("notify.more", {{"count", std::to_string(batch.notices.size() - i)}});
    const bool fits = text.size() + line.size() + rest.size() + 2 <= limit;
    text += (text.empty() ? "" : "\n") + (fits ? line : rest);
    if (!fits) break;
  }
  return text;
}

// Names the ponds that share the most urgent news, as a locked phone shows little else.
std::string batch_title(const Batch& batch, const FarmSettings& farm) {
  const auto& texts = Texts::in(farm.language);
  const auto& first = batch.notices.at(0);
  std::vector<std::string> ponds;
  for (const auto& notice : batch.notices) {
    const bool alike = first.calls_for_action() ? notice.calls_for_action() && notice.alert.level == first.alert.level
                                                : notice.reason == first.reason;
    const auto* pond = farm.find(notice.alert.pond);
    auto name = one_line(pond == nullptr ? farm.id : pond->name);
    if (alike && std::ranges::count(ponds, name) == 0) ponds.push_back(std::move(name));
  }
  const auto title = texts(
      fmt::format("notify.title.{}", reason_name(first)),
      {{"level", texts.label(first.alert.level)}, {"ponds", printable(fmt::to_string(fmt::join(ponds, ", ")), 120)}});
  return batch.late ? texts("notify.title.late", {{"title", title}}) : title;
}

// RFC 2047, which ntfy decodes, for whatever is not plain ASCII or could be mistaken for such an encoding.
std::string header_text(const std::string& text) {
  const bool plain =
      std::ranges::all_of(text, [](unsigned char letter) { return letter >= ' ' && letter <= '~' && letter != '='; });
  return plain ? text : fmt::format("=?UTF-8?B?{}?=", to_base64(text));
}

Result<HttpRequest> ntfy_request(HttpRequest request, const std::string& token, const Batch& batch,
                                 const FarmSettings& farm) {
  const auto& first = batch.notices.at(0);
  const bool urgent = first.reason == Reason::test || (first.calls_for_action() && first.alert.level == Level::severe);
  // A phone stays silent for priority 2, and rings longest for 5.
  request.headers = {{"Content-Type", "text/plain; charset=utf-8"},
                     {"Title", header_text(batch_title(batch, farm))},
                     {"Priority", urgent                     ? "5"
                                  : first.calls_for_action() ? "3"
                                                             : "2"},
                     {"Tags", urgent                     ? "rotating_light"
                              : first.calls_for_action() ? "warning"
                                                         : "white_check_mark"}};
  if (printable(token, token.size()) != token) return fail("token_file has to hold one line");
  if (!token.empty()) request.headers.emplace_back("Authorization", "Bearer " + token);
  request.body = batch_text(batch, farm, ntfy_body_bytes);
  return request;
}

// The same for every attempt at the same news, also after a restart.
std::string webhook_id(const Contact& contact, const Batch& batch, const FarmSettings& farm) {
  auto content = contact.name;
  for (const auto& notice : batch.notices) content += fmt::format("\n{} {}", notice.alert.id, notice.serial);
  const auto digest = hmac_sha256(farm.id, content);
  const auto* bytes = reinterpret_cast<const unsigned char*>(digest.data());
  return fmt::format("msg_{:02x}", fmt::join(bytes, bytes + 16, ""));
}

Result<HttpRequest> webhook_request(HttpRequest request, const std::string& secret, const std::string& id,
                                    const Batch& batch, const FarmSettings& farm, Time now) {
  auto notices = nlohmann::json::array();
  Time newest;
  for (const auto& notice : batch.notices) {
    notices.push_back({{"reason", reason_name(notice)}, {"alert", as_json(notice.alert)}});
    newest = std::max(newest, notice.alert.time);
  }
  request.body =
      json_text({{"type", batch.notices.at(0).reason == Reason::test ? "pondwatch.test" : "pondwatch.alerts"},
                 {"timestamp", rfc3339(newest)},
                 {"data",
                  {{"farm", farm.id},
                   {"late", batch.late},
                   {"title", batch_title(batch, farm)},
                   {"text", batch_text(batch, farm, max_payload_bytes)},
                   {"notices", notices}}}});
  const auto timestamp = to_epoch_ms(now) / 1000;
  auto signature = PONDWATCH_TRY(webhook_signature(secret, id, timestamp, request.body));
  request.headers = {{"Content-Type", "application/json"},
                     {"webhook-id", id},
                     {"webhook-timestamp", std::to_string(timestamp)},
                     {"webhook-signature", std::move(signature)}};
  return request;
}

}  // namespace

Result<std::string> webhook_signature(std::string_view secret, std::string_view id, std::int64_t timestamp,
                                      std::string_view body) {
  constexpr std::string_view prefix = "whsec_";
  const auto key = secret.starts_with(prefix) ? from_base64(secret.substr(prefix.size())) : std::string(secret);
  if (!key || key->empty()) return fail("secret_file starts with whsec_, but the rest is not base64");
  return "v1," + to_base64(hmac_sha256(*key, fmt::format("{}.{}.{}", id, timestamp, body)));
}

Result<HttpRequest> make_request(const Contact& contact, const Batch& batch, const FarmSettings& farm, Time now) {
  const auto secret = contact.secret_file ? PONDWATCH_TRY(read_secret(*contact.secret_file)) : "";
  HttpRequest request{.address = contact.address, .ca_file = contact.ca_file};
  if (contact.service == Contact::Service::ntfy) return ntfy_request(std::move(request), secret, batch, farm);
  return webhook_request(std::move(request), secret, webhook_id(contact, batch, farm), batch, farm, now);
}

}  // namespace pondwatch::notify
