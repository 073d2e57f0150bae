#include "models/common/payload.hpp"

#include <cmath>
#include <limits>

#include "proto/base/strings.hpp"

namespace pondwatch {

void ModelPayload::set_floats(const std::string& key, std::span<const float> values) {
  auto& stored = arrays[key];
  stored.clear();
  for (const float value : values) stored.push_back(parse_finite(fmt::format("{}", value)).value_or(value));
}

Result<std::vector<double>> ModelPayload::numbers(const std::string& key, std::optional<std::size_t> size) const {
  const auto found = arrays.find(key);
  if (found == arrays.end()) return bad_input("the model has no '{}'", key);
  if (size && found->second.size() != *size) {
    return bad_input("the model's '{}' should hold {} numbers, but holds {}", key, *size, found->second.size());
  }
  return found->second;
}

Result<double> ModelPayload::number(const std::string& key) const {
  const double value = PONDWATCH_TRY(numbers(key, 1)).front();
  if (!std::isfinite(value)) return bad_input("the model's '{}' is not a finite number", key);
  return value;
}

Result<int> ModelPayload::integer(const std::string& key, int low, int high) const {
  const double value = PONDWATCH_TRY(number(key));
  if (value != std::floor(value) || value < low || value > high) {
    return bad_input("the model's '{}' should be a whole number from {} to {}, but is {}", key, low, high, value);
  }
  return static_cast<int>(value);
}

Result<std::vector<float>> ModelPayload::floats(const std::string& key, std::size_t size) const {
  const auto stored = PONDWATCH_TRY(numbers(key, size));
  std::vector<float> values;
  values.reserve(size);
  for (const double value : stored) {
    if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
      return bad_input("the model's '{}' holds a value that is not a finite number", key);
    }
    values.push_back(static_cast<float>(value));
  }
  return values;
}

Result<std::string> ModelPayload::text(const std::string& key) const {
  const auto found = texts.find(key);
  if (found == texts.end()) return bad_input("the model has no '{}'", key);
  return found->second;
}

}  // namespace pondwatch
