#include "proto/types/chemistry.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch {
namespace {
constexpr double zero_celsius_k = 273.15;
constexpr double sea_level_kpa = 101.325;
}  // namespace

double pressure_kpa(double altitude_m) { return sea_level_kpa * std::pow(1 - 2.25577e-5 * altitude_m, 5.25588); }

double oxygen_saturation_mg_l(double temperature_c, double salinity_ppt, double altitude_m) {
  const double t = temperature_c + zero_celsius_k;
  const double fresh =
      -139.34411 + 1.575701e5 / t - 6.642308e7 / (t * t) + 1.2438e10 / (t * t * t) - 8.621949e11 / (t * t * t * t);
  const double salt = salinity_ppt * (0.017674 - 10.754 / t + 2140.7 / (t * t));
  return std::exp(fresh - salt) * pressure_kpa(altitude_m) / sea_level_kpa;
}

double unionised_ammonia_share(double temperature_c, double ph, double salinity_ppt) {
  // The pKa rises in step with the ionic strength. Saltier water counts as sea water, which errs high.
  constexpr double sea_water_ppt = 35;
  constexpr double pka_rise_in_sea_water = 0.1032;
  const double fresh_pka = 0.09018 + 2729.92 / (temperature_c + zero_celsius_k);
  const double pka = fresh_pka + pka_rise_in_sea_water * std::clamp(salinity_ppt / sea_water_ppt, 0.0, 1.0);
  return 1 / (1 + std::pow(10, pka - ph));
}

}  // namespace pondwatch
