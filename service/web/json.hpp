#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "proto/base/time.hpp"
#include "service/web/http.hpp"

// For this folder's source files only.
namespace pondwatch::web {

using Json = nlohmann::json;

Response json_response(const Json& body, int status = 200);

// Nothing unless the text is a JSON object within a message's limits of size and depth.
std::optional<Json> parse_object(std::string_view text);

// Empty unless the member is there and is a string.
std::string text_member(const Json& object, const char* key);

inline Json or_null(const std::optional<Time>& time) { return time ? Json(rfc3339(*time)) : Json(); }
inline Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

}  // namespace pondwatch::web
