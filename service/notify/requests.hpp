#pragma once

#include <stop_token>

#include "proto/http/client.hpp"
#include "proto/settings/farm.hpp"
#include "service/farm/notices/pager.hpp"

namespace pondwatch::notify {

// The batch in the farm's language, as this contact's service wants it. Reads the contact's secret from its file.
Result<HttpRequest> make_request(const Contact& contact, const Batch& batch, const FarmSettings& farm, Time now);

// Sends it, and waits for the answer.
Delivery deliver(const Contact& contact, const Batch& batch, const FarmSettings& farm, Time now,
                 const std::stop_token& stop = {});

// Standard Webhooks' `webhook-signature`. A secret that starts with "whsec_" is base64; any other is the key itself,
// which `check` refuses but receivers that are already set up rely on.
Result<std::string> webhook_signature(std::string_view secret, std::string_view id, std::int64_t timestamp,
                                      std::string_view body);

// Why the standard's libraries could not verify what this secret signs, if so.
std::optional<std::string> webhook_secret_mistake(std::string_view secret);

}  // namespace pondwatch::notify
