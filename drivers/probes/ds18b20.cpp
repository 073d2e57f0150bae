#include "drivers/probes/ds18b20.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

using Scratchpad = std::array<std::uint8_t, 9>;

std::optional<Scratchpad> parse_scratchpad(std::string_view line) {
  const auto words = split(line, ' ');
  Scratchpad bytes{};
  if (words.size() <= bytes.size()) return std::nullopt;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto [end, error] = std::from_chars(words[i].begin(), words[i].end(), bytes.at(i), 16);
    if (error != std::errc{} || end != words[i].end()) return std::nullopt;
  }
  return bytes;
}

// Maxim's CRC-8 over the data and its own CRC byte leaves 0.
bool scratchpad_intact(const Scratchpad& bytes) {
  unsigned crc = 0;
  for (const auto byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc & 1U) != 0 ? crc >> 1U ^ 0x8CU : crc >> 1U;
  }
  return crc == 0;
}

}  // namespace

Result<double> parse_w1_slave(std::string_view text) {
  const auto lines = split(text, '\n');
  const auto bytes = parse_scratchpad(lines.front());
  const auto mark = lines.size() < 2 ? std::string_view::npos : lines[1].find("t=");
  const auto milli = mark == std::string_view::npos ? std::nullopt : parse_finite(lines[1].substr(mark + 2));
  if (!bytes || !milli) return fail("unreadable answer \"{}\"; check the wires", printable(text, 40));
  if (!trim(lines.front()).ends_with("YES") || !scratchpad_intact(*bytes)) {
    return fail("checksum error; check the wires and the 4.7 kOhm pull-up");
  }
  if (*bytes == Scratchpad{}) return fail("the data line is held low; check for a short and for the pull-up");
  const double celsius = static_cast<std::int16_t>((*bytes)[1] << 8 | (*bytes)[0]) / 16.0;
  if (celsius == 85) return fail("85 °C is the power-on value, not a measurement; check the probe's power wire");
  if (celsius > 125) return fail("the probe has too little power; check its power wire");
  if (std::abs(*milli / 1000 - celsius) > 0.1) return fail("the answer contradicts itself; check the probe's type");
  return celsius;
}

Result<Path> Ds18b20Probe::locate() const {
  std::set<std::string> found;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(devices_, error), end; !error && entry != end;
       entry.increment(error)) {
    if (const auto name = entry->path().filename().string(); name.starts_with("28-")) found.insert(name);
  }
  if (error) return fail("cannot list {} ({}); enable 1-Wire (dtoverlay=w1-gpio)", devices_.string(), error.message());
  if (found.empty()) return fail("no DS18B20 in {}; check the wires and the 4.7 kOhm pull-up", devices_.string());
  if (found.contains(serial_)) return devices_ / serial_;
  if (serial_.empty() && found.size() == 1) return devices_ / *found.begin();
  return fail("{}; the bus has {}",
              serial_.empty() ? "set `serial` to choose a probe" : serial_ + " is missing; check its wires",
              fmt::join(found, ", "));
}

Result<Reading> Ds18b20Probe::read(const Surroundings& /*water*/, Millis /*steady*/) {
  const auto folder = PONDWATCH_TRY(locate());
  const auto text = PONDWATCH_TRY(read_file(folder / "w1_slave", 4096));
  Reading reading;
  reading.values[Quantity::temperature] = PONDWATCH_TRY(parse_w1_slave(text));
  return reading;
}

}  // namespace pondwatch
