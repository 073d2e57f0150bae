#include "drivers/simulator/traits.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch::sim {
namespace {

// A point between the two `light` limits, where `share` 0 is the lower.
double within_good_range(const Band& band, double share, double otherwise) {
  return band.under && band.over ? std::lerp(band.under->front(), band.over->front(), share) : otherwise;
}

}  // namespace

PondTraits random_traits(const Species& species, PondKind kind, std::uint64_t seed) {
  auto random = random_for(PondPart::traits, seed);
  PondTraits traits;
  traits.reaeration_per_h = random.uniform(0.06, 0.11);
  traits.mixing_h = random.uniform(0.6, 1.4);
  traits.day_length_h = random.uniform(10, 12.5);
  traits.temperature_c = within_good_range(species.bands[Quantity::temperature], random.uniform(0.3, 0.7), 26);
  traits.temperature_swing_c = random.uniform(1.4, 2.8);
  if (kind == PondKind::green) {
    traits.respiration_mg_l_h = random.uniform(0.85, 1.3);
    traits.photosynthesis_mg_l_h = traits.respiration_mg_l_h * random.uniform(2.65, 3.05) * 12 / traits.day_length_h;
    traits.ph = within_good_range(species.bands[Quantity::ph], random.uniform(0.6, 0.95), 8.3);
    traits.ph_per_mg_l = random.uniform(0.012, 0.05);
  } else {
    traits.respiration_mg_l_h = random.uniform(0.65, 0.9);
    traits.photosynthesis_mg_l_h = traits.respiration_mg_l_h * random.uniform(2.3, 2.9) * 12 / traits.day_length_h;
    traits.aeration_per_h = random.uniform(0.18, 0.32);
    traits.ph = within_good_range(species.bands[Quantity::ph], random.uniform(0.4, 0.6), 8);
    traits.ph_per_mg_l = random.uniform(0.04, 0.09);
  }
  traits.count = 1000 * std::round(random.uniform(30, 300));
  const auto& rows = species.feed_table.rows;
  traits.mean_weight_g = std::round(std::max(rows.empty() ? 20 : rows.front().weight_g, 2.0) * random.uniform(1, 3));
  traits.appetite = random.uniform(0.7, 1.1);
  traits.feed_conversion = random.uniform(1.6, 2);
  return traits;
}

}  // namespace pondwatch::sim
