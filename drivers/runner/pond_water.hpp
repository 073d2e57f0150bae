#pragma once

#include <map>
#include <string>

#include "drivers/runner/settings.hpp"

namespace pondwatch {

// The temperature and salinity that one probe has measured and another in the same pond needs.
class PondWater {
 public:
  explicit PondWater(const FarmSettings& farm);

  // `values` are screened, so a sentinel never becomes compensation.
  void note(const ProbeSettings& probe, const Values& values, Millis steady);
  [[nodiscard]] Surroundings around(const ProbeSettings& probe, Millis steady) const;

 private:
  struct Known {
    PondSalinity salinity;
    std::optional<double> temperature_c;
    Millis temperature_stale_at{};
  };

  const FarmSettings& farm_;
  std::map<std::string, Known> ponds_;
};

// Probes are first read in rising order of this, so that each finds what it needs.
int reading_order(const ProbeSettings& probe);
bool waits_for(const ProbeSettings& probe, const ProbeSettings& other);

}  // namespace pondwatch
