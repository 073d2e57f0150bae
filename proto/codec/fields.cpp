#include "proto/codec/fields.hpp"

#include <cmath>

#include "proto/base/strings.hpp"

namespace pondwatch::codec {

const Json* Fields::find(std::string_view key) const {
  const auto found = object_->find(key);
  return found == object_->end() || found->is_null() ? nullptr : &*found;
}

std::vector<std::string> Fields::keys() const {
  std::vector<std::string> names;
  for (const auto& item : object_->items()) names.push_back(item.key());
  return names;
}

std::optional<Fields> Fields::object(std::string_view key) const {
  const auto* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_object()) return Fields(*value, fmt::format("{}{}.", prefix_, key), *problem_, stored_);
  reject(key, "must be an object");
  return std::nullopt;
}

std::vector<Fields> Fields::objects(std::string_view key) const {
  std::vector<Fields> items;
  const auto* list = find(key);
  if (list == nullptr) return items;
  for (const auto& item : *list) {
    if (item.is_object()) items.push_back(Fields(item, fmt::format("{}{}.", prefix_, key), *problem_, stored_));
  }
  if (!list->is_array() || items.size() != list->size()) reject(key, "must be a list of objects");
  return items;
}

std::optional<std::string> Fields::text(std::string_view key, std::size_t limit) const {
  const auto* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string()) {
    reject(key, "must be text in quotes");
  } else if (!stored_ && value->get_ref<const std::string&>().size() > limit) {
    reject(key, fmt::format("must be at most {} bytes long", limit));
  } else {
    return value->get<std::string>();
  }
  return std::nullopt;
}

std::optional<std::string> Fields::name(std::string_view key, std::size_t limit) const {
  const auto* value = find(key);
  if (value != nullptr && value->is_number_integer()) return value->dump();
  auto result = text(key, limit);
  if (result && !stored_ && printable(*result, limit) != *result) {
    reject(key, "must be one line, without control characters");
    return std::nullopt;
  }
  return result;
}

std::optional<double> Fields::number(std::string_view key, Range range) const {
  const auto* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_number()) {
    reject(key, "must be a finite number, without quotes");
  } else if (const auto result = value->get<double>();
             checks_ranges_ && (result < range.least || result > range.most)) {
    reject(key, fmt::format("must be from {} to {}, not {}", range.least, range.most, result));
  } else {
    return result;
  }
  return std::nullopt;
}

std::optional<bool> Fields::flag(std::string_view key) const {
  const auto* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_boolean()) return value->get<bool>();
  reject(key, "must be true or false");
  return std::nullopt;
}

std::optional<Time> Fields::time(std::string_view key) const {
  const auto* value = find(key);
  if (value == nullptr) return std::nullopt;
  const auto result = value->is_string() ? parse_time(value->get_ref<const std::string&>()) : std::nullopt;
  if (!result) reject(key, "must be a time with its zone, such as 2026-03-01T21:04:10Z");
  return result;
}

std::string Fields::required_name(std::string_view key, std::size_t limit) const {
  auto value = name(key, limit).value_or("");
  if (value.empty()) reject(key, "is required");
  return value;
}

double Fields::required_number(std::string_view key, Range range) const { return require(key, number(key, range)); }

Time Fields::required_time(std::string_view key) const { return require(key, time(key)); }

void Fields::reject(std::string_view key, std::string_view problem) const {
  if (problem_->empty()) *problem_ = fmt::format("\"{}{}\" {}", prefix_, printable(key), problem);
}

std::optional<Time> parse_time(std::string_view text) {
  using std::chrono::sys_days;
  const auto time = parse_rfc3339(text);
  const bool writable = time && *time >= sys_days(0y / 1 / 1) && *time < sys_days(10000y / 1 / 1);
  return writable ? time : std::nullopt;
}

Json exact(std::optional<double> value) {
  if (!value) return nullptr;
  const bool whole = std::abs(*value) < 1e15 && *value == std::trunc(*value);
  return whole ? Json(static_cast<std::int64_t>(*value)) : Json(*value);
}

Json rounded(std::optional<double> value, int decimals) {
  if (!value || std::abs(*value) >= 1e15) return exact(value);
  const double scale = std::pow(10.0, decimals);
  return exact(std::round(*value * scale) / scale);
}

Json timestamp(std::optional<Time> time) { return time ? Json(rfc3339(*time)) : Json(); }

}  // namespace pondwatch::codec

namespace pondwatch {

std::string message_id(std::string_view payload) {
  const auto read = [](const codec::Fields& fields) { return fields.required_name("id", codec::max_id_bytes); };
  return codec::Fields::decode(payload, read).value_or("");
}

}  // namespace pondwatch
