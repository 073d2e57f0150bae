#pragma once

#include <map>
#include <memory>

#include "drivers/probes/probe.hpp"
#include "drivers/probes/profile.hpp"

namespace pondwatch {

// Reads any Modbus probe by its profile.
class ModbusProbe final : public Probe {
 public:
  // `stated` is where the installer has set the probe up otherwise than its profile says.
  ModbusProbe(ModbusLink& link, Device device, std::shared_ptr<const Profile> profile, StatedCompensation stated = {});

  Result<Reading> read(const Surroundings& water, Millis steady) override;
  [[nodiscard]] Millis warm_at() const override { return warm_at_; }

 private:
  struct Measures {
    std::map<Measure, Result<double>> values;
    bool with_warning = false;
  };

  void wake();
  Result<> start_measuring();
  Result<Measures> read_blocks(bool with_saturation);

  ModbusLink& link_;
  Device device_;
  std::shared_ptr<const Profile> profile_;
  Compensation compensated_;
  bool awake_ = false;
  int failures_ = 0;  // In a row.
  Millis warm_at_ = Millis::min();
};

}  // namespace pondwatch
