#pragma once

namespace pondwatch {

// Air pressure of the standard atmosphere.
double pressure_kpa(double altitude_m);

// Oxygen in water at equilibrium with air (Benson and Krause 1984); fitted for 0 to 40 of both °C and ppt.
double oxygen_saturation_mg_l(double temperature_c, double salinity_ppt, double altitude_m = 0);

// The un-ionised share of total ammonia, 0 to 1: Emerson (1975) in fresh water, Bower and Bidwell (1978) in sea water.
// Salt lowers it, so unlike for oxygen, the cautious guess at an unknown salinity is 0.
double unionised_ammonia_share(double temperature_c, double ph, double salinity_ppt);

}  // namespace pondwatch
