#include "service/workbench/replay/message_line.hpp"

#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "proto/base/strings.hpp"
#include "proto/codec/topics.hpp"

namespace pondwatch {
namespace {

// The position of the first `separator` that is outside all strings and brackets, else the text's size. nullopt if
// those do not close.
std::optional<std::size_t> find_outer(std::string_view text, char separator) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size() && depth >= 0; ++i) {
    const char letter = text[i];
    if (in_string) {
      if (letter == '\\') ++i;
      in_string = letter != '"';
    } else if (letter == separator && depth == 0) {
      return i;
    } else if (letter == '{' || letter == '[') {
      ++depth;
    } else if (letter == '}' || letter == ']') {
      --depth;
    } else {
      in_string = letter == '"';
    }
  }
  return depth == 0 && !in_string ? std::optional(text.size()) : std::nullopt;
}

std::optional<std::string> json_string(std::string_view text) {
  if (!text.starts_with('"')) return std::nullopt;
  const auto value = nlohmann::json::parse(text, nullptr, false);
  return value.is_string() ? std::optional(value.get<std::string>()) : std::nullopt;
}

// Each member's value as it is written.
Result<std::map<std::string, std::string_view>> raw_members(std::string_view line) {
  constexpr std::size_t most_members = 32;
  const auto not_an_object = [] { return bad_input(R"(not a JSON object such as {{"time":"2026-03-01T21:04:10Z"}})"); };
  if (!line.starts_with('{') || !line.ends_with('}')) return not_an_object();
  std::map<std::string, std::string_view> members;
  for (auto rest = line.substr(1, line.size() - 2);;) {
    const auto end = find_outer(rest, ',');
    if (!end) return not_an_object();
    const auto member = rest.substr(0, *end);
    const auto colon = find_outer(member, ':').value_or(member.size());
    const auto key = json_string(trim(member.substr(0, colon)));
    const auto value = trim(member.substr(std::min(colon + 1, member.size())));
    if (!key || value.empty()) return not_an_object();
    if (!members.emplace(*key, value).second) {
      return bad_input("\"{}\" is given twice", printable(*key));
    }
    if (members.size() > most_members) return bad_input("over {} keys", most_members);
    if (*end == rest.size()) return members;
    rest.remove_prefix(*end + 1);
  }
}

}  // namespace

Result<MessageLine> parse_message_line(std::string_view line) {
  auto members = PONDWATCH_TRY(raw_members(trim(line)));
  const auto time = parse_rfc3339(json_string(members["time"]).value_or(""));
  if (!time || *time < Time{}) {
    return bad_input("\"time\" must be RFC 3339 with a zone and from 1970 on, such as \"2026-03-01T21:04:10Z\"");
  }
  if (members.size() == 1) return MessageLine{*time};

  if (!members.contains("topic") || !members.contains("payload")) {
    return bad_input(R"(a message needs "topic" and "payload"; a line that only moves the clock has "time" alone)");
  }
  const auto topic = json_string(members["topic"]);
  if (!topic || !valid_topic(*topic)) return bad_input("\"topic\" must be an MQTT topic in quotes, without + or #");
  const auto retained = members.try_emplace("retained", "false").first->second;
  if (retained != "true" && retained != "false") return bad_input("\"retained\" must be true or false");
  const auto payload = members["payload"];
  return MessageLine{*time, topic, json_string(payload).value_or(std::string(payload)), retained == "true"};
}

}  // namespace pondwatch
