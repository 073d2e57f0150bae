#pragma once

#include "proto/devices/oxygen.hpp"
#include "proto/types/reading.hpp"

namespace pondwatch {

// Knows a device's protocol, but neither its pond nor MQTT. For one thread.
class Probe {
 public:
  virtual ~Probe() = default;
  // Sets only `values` and `faults`. An error means that the whole device failed, and says what to check.
  virtual Result<Reading> read(const Surroundings& water, Millis steady) = 0;
  // On the steady clock: until then it is warming up, and read() gives no values.
  [[nodiscard]] virtual Millis warm_at() const { return Millis::min(); }
};

// Probe::read(), with values rounded and screened, and an error as a fault of the whole device.
Reading measure(Probe& probe, const Surroundings& water, Millis steady);

// Practical salinity (PSS-78) from conductivity referred to 25 °C. Approximate under 2 ppt.
double salinity_from_conductivity(double ms_per_cm);

}  // namespace pondwatch
