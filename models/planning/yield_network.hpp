#pragma once

#include <array>
#include <span>

#include "models/planning/common.hpp"
#include "models/tabular/backprop.hpp"

namespace pondwatch::planning {

struct YieldTable {
  Names features;
  std::vector<Column> columns;
  Column outcomes;  // Never negative. Blank for a period that is still to come.
  Column periods;   // Only their order counts. No group has one twice.
  Names groups;

  // Each group's rows, oldest first.
  [[nodiscard]] std::vector<Indices> series() const;
  [[nodiscard]] YieldTable with_rows(const Indices& rows) const;
};

// An earlier period of the same group. A lost crop is not one: nothing can be a multiple of zero.
struct PastYield {
  std::size_t row = 0;
  double outcome = 0;
};

// What the network is asked. A sigmoid cannot leave its training range, so most forms ask for a ratio.
enum class YieldForm : std::uint8_t {
  change,     // The ratio to the last outcome, from the features' changes since then.
  growth,     // The ratio to the last outcome, from the features themselves.
  usual,      // The ratio to the mean of recent outcomes, from the features' distance to their recent means.
  level,      // The logarithm of the outcome, from the features themselves.
  published,  // The outcome, from the features themselves.
};
inline constexpr std::array<std::string_view, 5> yield_form_names{"change", "growth", "usual", "level", "published"};

// One row in the terms of a form.
struct YieldCase {
  Column inputs;        // One per feature of the table; may be blank.
  double base = 1;      // What the outcome is a ratio to.
  double last = blank;  // The last outcome.
  double outcome = blank;
  double period = 0;
};

struct YieldEncoding {
  YieldForm form = YieldForm::change;
  Indices logged;  // The features that were always above zero, and so change by ratios.

  [[nodiscard]] bool needs_past() const { return form != YieldForm::level && form != YieldForm::published; }
  [[nodiscard]] YieldCase make_case(const YieldTable& table, std::span<const PastYield> past, std::size_t row) const;
  // What the network should answer.
  [[nodiscard]] double target(const YieldCase& known) const;
};

// C4.5's gain ratio of each input, with the targets cut into thirds as the classes.
Column yield_gain_ratios(const YieldEncoding& encoding, const std::vector<YieldCase>& cases);
inline constexpr double least_gain_ratio = 0.1;
// Those over the least, or else the best one.
Indices select_by_gain_ratio(const Column& ratios);

struct YieldNetwork {
  YieldEncoding encoding;
  Indices kept;
  Column typical;        // Stands in for a blank of each kept input.
  MinMaxScaler scaling;  // The kept inputs, then the target.
  std::vector<tabular::BackpropNetwork> members;
  double trust = 1;  // The forecast goes this share of the way from the last outcome to the members' answer.

  static YieldNetwork fit(const YieldEncoding& encoding, const Indices& kept, const std::vector<YieldCase>& cases,
                          int hidden, int members, std::uint64_t seed);

  // The members' mean answer, in the terms of YieldEncoding::target.
  [[nodiscard]] double answer(std::span<const double> inputs) const;
  [[nodiscard]] double forecast(const YieldCase& asked) const;

  void write(ModelPayload& payload, const std::string& key) const;
  static Result<YieldNetwork> read(const ModelPayload& payload, const std::string& key, std::size_t features);
};

// The geometric mean of the two, weighted by trust. Without a last outcome, the answer itself.
double blend_yield(double last, double answer, double trust);

}  // namespace pondwatch::planning
