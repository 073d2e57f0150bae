#pragma once

#include <string>

#include "drivers/probes/probe.hpp"
#include "proto/system/files.hpp"

namespace pondwatch {

// °C from the text of the kernel's `w1_slave` file, or what its error pattern means.
Result<double> parse_w1_slave(std::string_view text);

// A DS18B20 behind the kernel's w1_therm driver.
class Ds18b20Probe final : public Probe {
 public:
  // `devices` is the kernel's folder of 1-Wire devices. Without a `serial`, it has to hold exactly one DS18B20.
  Ds18b20Probe(Path devices, std::string serial) : devices_(std::move(devices)), serial_(std::move(serial)) {}

  Result<Reading> read(const Surroundings& water, Millis steady) override;

 private:
  [[nodiscard]] Result<Path> locate() const;

  Path devices_;
  std::string serial_;
};

}  // namespace pondwatch
