#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "proto/base/result.hpp"

// What the codec's files share for reading raw text.
namespace pondwatch::codec {

// Refuses what is empty, too large or too deep, before a parser spends anything on it.
Result<> check_limits(std::string_view payload);

// JSON of any size.
Result<nlohmann::json> parse_stored(std::string_view json);

// The text with each bare non-number put in quotes; nullopt if it has none.
std::optional<std::string> quote_non_finite(std::string_view payload);

// One of a few fixed phrases.
std::string_view parse_failure_reason(const nlohmann::json::exception& error);

// Printable, within `limit` bytes, and unchanged by being clipped again.
std::string clip(std::string_view text, std::size_t limit);

// The JSON of an alert or receipt, whose `message` is shortened if the whole would be too large to publish.
std::string publishable_text(nlohmann::json document);

}  // namespace pondwatch::codec
