#include "proto/devices/source_tally.hpp"

#include <algorithm>

#include "proto/base/strings.hpp"
#include "proto/devices/look_alikes.hpp"

namespace pondwatch {

void SourceTally::note(const Sighting& sighting) {
  constexpr std::size_t most_names = 40;
  if (sighting.left_over) return;
  heard_ = true;
  for (const auto quantity : measured_quantities) given_[quantity] = given_[quantity] || sighting.given[quantity];
  for (const auto& [name, may_be_water] : sighting.unread) {
    if (std::ranges::count(unread_names_, name) > 0) continue;
    if (unread_names_.size() < most_names) unread_names_.push_back(name);
    const auto quantity = may_be_water ? sources::resembled_quantity(name) : std::nullopt;
    if (quantity && look_alikes_[*quantity].empty()) look_alikes_[*quantity] = name;
  }
}

std::vector<SourceGap> SourceTally::gaps(bool had_its_turn) const {
  using Kind = SourceGap::Kind;
  std::vector<SourceGap> gaps;
  if (!heard_) {
    if (had_its_turn) gaps.push_back({Kind::silent});
    return gaps;
  }
  for (const auto quantity : measured_quantities) {
    const auto& mapping = source_.mappings[quantity];
    if (given_[quantity] || mapping.ignored) continue;
    if (mapping.from) {
      if (had_its_turn) gaps.push_back({Kind::from, quantity, printable(*mapping.from)});
    } else if (!look_alikes_[quantity].empty()) {
      gaps.push_back({Kind::look_alike, quantity, look_alikes_[quantity]});
    }
  }
  if (gaps.empty() && had_its_turn && given().empty()) gaps.push_back({Kind::nothing});
  return gaps;
}

std::vector<Quantity> SourceTally::given() const {
  std::vector<Quantity> quantities;
  for (const auto quantity : measured_quantities) {
    if (given_[quantity]) quantities.push_back(quantity);
  }
  return quantities;
}

}  // namespace pondwatch
