#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "proto/base/result.hpp"

namespace pondwatch {

// What a model has learnt, as named arrays and texts. A getter's error names the key and what was expected of it.
struct ModelPayload {
  std::map<std::string, std::vector<double>> arrays;  // NaN is kept; an infinity comes back as NaN.
  std::map<std::string, std::string> texts;           // UTF-8.

  void set_number(const std::string& key, double value) { arrays[key] = {value}; }
  // Stored with only the digits that a float needs.
  void set_floats(const std::string& key, std::span<const float> values);

  [[nodiscard]] bool has(const std::string& key) const { return arrays.contains(key) || texts.contains(key); }
  [[nodiscard]] Result<double> number(const std::string& key) const;  // Finite.
  [[nodiscard]] Result<int> integer(const std::string& key, int low, int high) const;
  [[nodiscard]] Result<std::vector<double>> numbers(const std::string& key, std::optional<std::size_t> size = {}) const;
  [[nodiscard]] Result<std::vector<float>> floats(const std::string& key, std::size_t size) const;  // Finite.
  [[nodiscard]] Result<std::string> text(const std::string& key) const;
};

}  // namespace pondwatch
