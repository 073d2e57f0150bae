#pragma once

#include <fmt/core.h>

#include <string>

namespace pondwatch::test {

// A name of 128 bytes, which JSON spells in nearly twice as many.
inline std::string longest_name_as_json(int number) {
  auto name = fmt::format("{:03}", number);
  for (int letter = 3; letter < 128; ++letter) name += "\\\"";
  return name;
}

// A valid lab record without a time, which its note fills up to exactly this size, from 54,000 to 65,536 bytes.
inline std::string lab_record_of(std::size_t bytes) {
  std::string text = R"({"id":"large","type":"lab","values":{)";
  for (int number = 0; number < 200; ++number) text += fmt::format(R"("{}":1e14,)", longest_name_as_json(number));
  text.back() = '}';
  text += R"(,"note":")";
  while (text.size() + 8 <= bytes && text.size() < 63'900) text += "\\u0001";
  text += "\"}";
  return text.insert(1, bytes - text.size(), ' ');
}

}  // namespace pondwatch::test
