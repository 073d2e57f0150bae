#pragma once

#include <nlohmann/json_fwd.hpp>

#include "proto/devices/formats.hpp"

// What the formats that are written in JSON share.
namespace pondwatch::sources {

inline constexpr std::size_t max_path_bytes = 256;

Result<nlohmann::json> parse_structured(std::string_view payload);
// Null where anything on the way is missing or of another type.
const nlohmann::json& member(const nlohmann::json& value, std::string_view key);
// Of a string or a number, and otherwise empty. A whole number has no decimals, however it was written.
std::string text_of(const nlohmann::json& value);
std::string pointer_step(std::string_view key);
Field scalar_field(std::string path, const nlohmann::json& value);

// Every value under its JSON pointer, with the time of the nearest object around it that has one. A list of records
// that say when they were measured is one probe's series, and comes newest first. `time_pointer` finds a record's time
// where it has no usual name.
std::vector<Field> flatten(const nlohmann::json& document, std::string_view time_pointer = "");

// Gives the time to all fields but those of a series. Local time without an offset is of no use: a device's zone is
// often not the farm's.
void stamp(DeviceMessage& message, const nlohmann::json& time);

}  // namespace pondwatch::sources
