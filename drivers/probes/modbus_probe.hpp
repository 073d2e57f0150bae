#pragma once

#include <map>
#include <memory>

#include "drivers/probes/probe.hpp"
#include "drivers/probes/profile.hpp"

namespace pondwatch {

// Reads any Modbus probe by its profile.
//
// A probe's own mg/L assumes the salinity and pressure stored in it, which leave the factory as fresh water at sea
// level. Where the pond is otherwise, oxygen is worked out from % saturation, which depends on neither setting.
class ModbusProbe final : public Probe {
 public:
  // `compensated`: the installer has stored the site's salinity and pressure in the probe, so its mg/L stands.
  ModbusProbe(ModbusLink& link, Device device, std::shared_ptr<const Profile> profile, bool compensated = false);

  Result<Reading> read(const Surroundings& water, Millis steady) override;
  [[nodiscard]] Millis warm_at() const override { return warm_at_; }

 private:
  using Measures = std::map<Measure, Result<double>>;

  void wake();
  Result<> start_measuring();
  Result<Measures> read_blocks(bool with_saturation);

  ModbusLink& link_;
  Device device_;
  std::shared_ptr<const Profile> profile_;
  bool compensated_;
  bool awake_ = false;
  int failures_ = 0;  // In a row.
  Millis warm_at_ = Millis::min();
};

}  // namespace pondwatch
