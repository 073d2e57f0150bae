#pragma once

#include <span>
#include <string>
#include <vector>

#include "proto/base/result.hpp"
#include "proto/types/bands.hpp"

namespace pondwatch {

// Daily feed as a share of biomass, by mean weight.
struct FeedTable {
  struct Row {
    double weight_g = 0;
    double percent = 0;
    bool operator==(const Row&) const = default;
  };
  std::vector<Row> rows;  // By rising weight. Empty: the species gets no ration.
  bool stepped = false;   // Each row holds from its weight up to the next, instead of a line between rows.

  // Held at the first and last row outside the table.
  [[nodiscard]] std::optional<double> percent_per_day(double weight_g) const;
  bool operator==(const FeedTable&) const = default;
};

struct Species {
  std::string name;
  Bands bands;
  FeedTable feed_table;
};

std::span<const Species> species_presets();
Result<Species> find_species(std::string_view name);

}  // namespace pondwatch
