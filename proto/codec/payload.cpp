#include "proto/codec/payload.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "proto/base/controls.hpp"
#include "proto/base/json_nesting.hpp"
#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"

namespace pondwatch::codec {
namespace {

// The position after the JSON string that opens at `start`.
std::size_t skip_string(std::string_view text, std::size_t start) {
  for (std::size_t i = start + 1; i < text.size(); i += text[i] == '\\' ? 2 : 1) {
    if (text[i] == '"') return i + 1;
  }
  return text.size();
}

bool in_bare_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '+' || letter == '-' || letter == '.';
}

// Python's json writes NaN and Infinity, its str() None, printf nan and inf, and Arduino's print() ovf.
bool is_non_finite(std::string_view word) {
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error == std::errc::result_out_of_range) return end == word.end();
  constexpr std::array<std::string_view, 5> words{"nan", "inf", "infinity", "ovf", "none"};
  return std::ranges::find(words, lower(word)) != words.end();
}

}  // namespace

Result<> check_limits(std::string_view payload) {
  if (payload.size() > max_payload_bytes) return bad_input("payload over 64 KiB");
  if (trim(payload).empty()) return bad_input("empty payload");
  if (measure_json_nesting(payload).depth > max_payload_depth) return bad_input("JSON nested too deeply");
  return {};
}

Result<nlohmann::json> parse_stored(std::string_view json) {
  if (measure_json_nesting(json).depth > max_payload_depth) return bad_input("JSON nested too deeply");
  auto document = nlohmann::json::parse(json, nullptr, false);
  if (document.is_discarded()) return bad_input("malformed JSON");
  return document;
}

std::optional<std::string> quote_non_finite(std::string_view payload) {
  std::string result;
  for (std::size_t start = 0, end = 0; start < payload.size(); start = end) {
    end = payload[start] == '"' ? skip_string(payload, start) : start + 1;
    const bool bare = in_bare_word(payload[start]);
    while (bare && end < payload.size() && in_bare_word(payload[end])) ++end;
    const auto piece = payload.substr(start, end - start);
    if (bare && is_non_finite(piece)) {
      result += fmt::format("\"{}\"", piece);
    } else {
      result += piece;
    }
  }
  return result.size() == payload.size() ? std::nullopt : std::optional(std::move(result));
}

std::string_view parse_failure_reason(const nlohmann::json::exception& error) {
  constexpr int number_overflow = 406;
  if (error.id == number_overflow) return "number out of range";
  const bool encoding = std::string_view(error.what()).find("ill-formed UTF-8") != std::string_view::npos;
  return encoding ? "invalid UTF-8" : "malformed JSON";
}

std::string clip(std::string_view text, std::size_t limit) {
  constexpr std::size_t ellipsis_bytes = 3;
  return printable(text, text.size() <= limit ? limit : limit - ellipsis_bytes);
}

std::string publishable_text(nlohmann::json document) {
  // Half, so that an alert always fits into a state too.
  if (auto text = json_text(document); text.size() <= max_published_bytes / 2) return text;
  document["message"] = clip(document["message"].get<std::string>(), max_note_bytes);
  return json_text(document);
}

}  // namespace pondwatch::codec

namespace pondwatch {

Result<nlohmann::json> parse_payload(std::string_view payload, bool allow_non_finite) {
  PONDWATCH_TRY(codec::check_limits(payload));
  try {
    return nlohmann::json::parse(payload);
  } catch (const nlohmann::json::exception& error) {
    const auto repaired = allow_non_finite ? codec::quote_non_finite(payload) : std::nullopt;
    if (repaired) return parse_payload(*repaired);
    return bad_input("{}", codec::parse_failure_reason(error));
  }
}

std::string json_text(const nlohmann::json& value) {
  return escape_controls(value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace pondwatch
