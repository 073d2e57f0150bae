#include "models/planning/grounds_machine.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "models/tabular/statistics.hpp"

namespace pondwatch::planning {
namespace {

constexpr int months_in_circle = 12;

Column unwrap_longitude(const GroundsEncoder& encoder, std::span<const double> row) {
  Column values(row.begin(), row.end());
  for (std::size_t factor = 0; factor < values.size(); ++factor) {
    if (encoder.kinds[factor] != FactorKind::longitude) continue;
    values[factor] = longitude_near(values[factor], encoder.central_longitude);
  }
  return values;
}

// Weights with a mean of 1, so that the ridge term means the same with any half-life.
Column weights_by_age(const Column& years, double half_life) {
  Column weights(years.size(), 1);
  if (half_life <= 0) return weights;
  const double newest = std::ranges::max(years);
  std::ranges::transform(years, weights.begin(), [&](double year) { return std::exp2((year - newest) / half_life); });
  const double mean = tabular::mean(weights);
  for (double& weight : weights) weight = std::max(weight / mean, 1e-9);
  return weights;
}

}  // namespace

GroundsEncoder GroundsEncoder::fit(const GroundsTable& table, const GroundsSettings& settings) {
  GroundsEncoder encoder{table.kinds, {}, 0, settings.soft, settings.month_circle};
  const auto longitude = std::ranges::find(table.kinds, FactorKind::longitude);
  if (longitude != table.kinds.end()) {
    encoder.central_longitude = planning::central_longitude(table.columns[longitude - table.kinds.begin()]);
  }
  for (std::size_t row = 0; row < table.rows(); ++row) {
    encoder.scaling.observe(unwrap_longitude(encoder, tabular::row_of(table.columns, row)));
  }
  return encoder;
}

std::vector<int> GroundsEncoder::bins(std::span<const double> row) const {
  const auto values = unwrap_longitude(*this, row);
  std::vector<int> found;
  for (std::size_t factor = 0; factor < values.size(); ++factor) {
    const bool circle = month_circle && kinds[factor] == FactorKind::month;
    const double place = circle ? values[factor] - 1 : scaling.scale(factor, values[factor]) * grounds_bins;
    const double last = (circle ? months_in_circle : grounds_bins) - 1;
    found.push_back(is_blank(values[factor] + place) ? -1 : static_cast<int>(std::clamp(place, 0.0, last)));
  }
  return found;
}

void GroundsEncoder::encode(std::span<const int> bins, std::span<float> input) const {
  const auto by_distance = soft ? std::array{1.0F, 0.5F, 0.2F} : std::array{1.0F, 0.0F, 0.0F};
  const float total = by_distance[0] + 2 * by_distance[1] + 2 * by_distance[2];
  std::ranges::fill(input, 0.0F);
  for (std::size_t factor = 0; factor < bins.size(); ++factor) {
    const bool circle = month_circle && kinds[factor] == FactorKind::month;
    const int count = circle ? months_in_circle : grounds_bins;
    const auto own = input.subspan(factor * grounds_bins, count);
    if (bins[factor] < 0) {
      std::ranges::fill(own, total / static_cast<float>(count));
      continue;
    }
    for (int offset = -2; offset <= 2; ++offset) {
      const int bin = circle ? (bins[factor] + offset + count) % count : bins[factor] + offset;
      if (bin >= 0 && bin < count) own[bin] = by_distance[std::abs(offset)];
    }
  }
}

// Rows that fall in the same bins become one weighted example, which leaves the least-squares solution as it is.
std::vector<GroundsMachine> GroundsMachine::fit(const GroundsTable& table, const GroundsSettings& settings,
                                                std::span<const double> ridges, std::uint64_t seed) {
  const auto encoder = GroundsEncoder::fit(table, settings);
  const auto weights = weights_by_age(table.years, settings.half_life_years);
  struct Sums {
    double weight = 0;
    double central = 0;
  };
  std::map<std::vector<int>, Sums> merged;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    auto& sums = merged[encoder.bins(tabular::row_of(table.columns, row))];
    sums.weight += weights[row];
    sums.central += weights[row] * table.outcomes[row];
  }
  std::vector<std::span<const int>> patterns;
  tabular::ElmExamples examples{
      [&](std::size_t example, std::span<float> input) { encoder.encode(patterns[example], input); }};
  for (const auto& [bins, sums] : merged) {
    patterns.emplace_back(bins);
    examples.targets.push_back(sums.central / sums.weight);
    examples.weights.push_back(sums.weight);
  }

  const auto elm = tabular::Elm::random(encoder.inputs(), settings.hidden, settings.spread, seed);
  std::vector<GroundsMachine> machines;
  for (auto& solution : elm.solve(examples, ridges)) {
    machines.push_back({encoder, {elm.inputs, elm.hidden_weights, std::move(solution)}});
  }
  return machines;
}

GroundsMachine GroundsMachine::fit(const GroundsTable& table, const GroundsSettings& settings, std::uint64_t seed) {
  return std::move(fit(table, settings, {&settings.ridge, 1}, seed).front());
}

double GroundsMachine::score(std::span<const double> row) const {
  std::vector<float> input(encoder.inputs());
  encoder.encode(encoder.bins(row), input);
  return std::clamp(elm.output(input), 0.0, 1.0);
}

Column GroundsMachine::scores(const GroundsTable& table) const {
  Column all;
  for (std::size_t row = 0; row < table.rows(); ++row) all.push_back(score(tabular::row_of(table.columns, row)));
  return all;
}

}  // namespace pondwatch::planning
