#include "service/text/texts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "proto/base/embedded.hpp"
#include "proto/base/strings.hpp"

namespace pondwatch {

std::span<const EmbeddedFile> string_files();

Texts::Texts(std::string_view language) {
  for (const auto& file : string_files()) {
    const auto parts = split(file.name, '.');
    if (parts.at(1) != language) continue;
    const auto strings = nlohmann::json::parse(file.content);
    for (const auto& [key, text] : strings.items()) {
      strings_.emplace(fmt::format("{}.{}", parts[0], key), text.get<std::string>());
    }
  }
}

const Texts& Texts::in(std::string_view language) {
  if (language == "zh") {
    static const Texts chinese("zh");
    return chinese;
  }
  static const Texts english("en");
  return english;
}

std::string Texts::operator()(std::string_view key, Fields fields) const {
  const auto found = strings_.find(key);
  if (found == strings_.end()) return std::string(key);
  std::string result;
  std::string_view rest = found->second;
  for (auto close = rest.find('}'); close != std::string_view::npos; close = rest.find('}')) {
    const auto open = std::min(rest.find('{'), close);
    const auto* field = std::ranges::find(fields, rest.substr(open + 1, close - open - 1), &Fields::value_type::first);
    result += field == fields.end() ? rest.substr(0, close + 1) : rest.substr(0, open);
    if (field != fields.end()) result += field->second;
    rest.remove_prefix(close + 1);
  }
  return result += rest;
}

std::string Texts::label(Quantity quantity) const { return (*this)(fmt::format("common.{}", name(quantity))); }

std::string Texts::label(Level level) const { return (*this)(fmt::format("common.{}", name(level))); }

std::string Texts::amount(Quantity quantity, double value) {
  const auto& row = facts(quantity);
  const double steps = std::pow(10, row.decimals);
  return fmt::format("{:g}{}{}", std::round(value * steps) / steps, row.unit.empty() ? "" : " ", row.unit);
}

std::string Texts::amount(Quantity quantity, double value, const Band& band) {
  const double step = std::pow(10, -facts(quantity).decimals);
  for (const auto& limits : {band.under, band.over}) {
    if (!limits) continue;
    for (const double limit : *limits) {
      const double distance = std::abs(value - limit);
      if (distance > 1e-9 && distance < step) return amount(quantity, limit + std::copysign(step, value - limit));
    }
  }
  return amount(quantity, value);
}

std::string Texts::duration(Millis span) const {
  const auto minutes = std::chrono::round<std::chrono::minutes>(span);
  if (minutes >= 48h) return (*this)("common.days", {{"days", std::to_string(minutes / 24h)}});
  return (*this)(minutes < 1h ? "common.minutes" : "common.hours",
                 {{"hours", std::to_string(minutes / 1h)}, {"minutes", std::to_string((minutes % 1h).count())}});
}

}  // namespace pondwatch
