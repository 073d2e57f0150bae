#include <algorithm>

#include "models/planning/yield.hpp"
#include "models/tabular/statistics.hpp"

namespace pondwatch::planning {
namespace {

constexpr std::size_t yield_fold_limit = 5;
constexpr int yield_trial_members = 2;
constexpr int yield_final_members = 8;
constexpr std::array yield_trusts{0.25, 0.5, 0.75, 1.0};

// How far the first errors lie above the second, row by row, in standard errors.
double standard_errors_worse(Column errors, const Column& others) {
  std::ranges::transform(errors, others, errors.begin(), std::minus{});
  return tabular::mean(errors) * std::sqrt(static_cast<double>(errors.size())) / (tabular::deviation(errors) + 1e-12);
}

// Among many candidates tried on a few dozen rows, one will look good by luck. So a challenger has to be better
// by a tenth, and by more than a standard error.
bool is_clearly_better(const Column& challenger, const Column& incumbent) {
  return tabular::mean(challenger) < 0.9 * tabular::mean(incumbent) && standard_errors_worse(incumbent, challenger) > 1;
}

// Calls `visit(past, row)` for every row with an outcome above zero.
template <class Visit>
void for_each_harvest(const YieldTable& table, Visit visit) {
  for (const auto& rows : table.series()) {
    std::vector<PastYield> past;
    for (const auto row : rows) {
      if (!(table.outcomes[row] > 0)) continue;
      visit(std::span<const PastYield>(past), row);
      past.push_back({row, table.outcomes[row]});
    }
  }
}

// The first period of each validation step: the later half of the periods that have a past, in a few steps.
Result<Column> yield_fold_starts(const YieldTable& table) {
  Column periods;
  for_each_harvest(table, [&](std::span<const PastYield> past, std::size_t row) {
    if (!past.empty()) periods.push_back(table.periods[row]);
  });
  const auto distinct = tabular::distinct_values(periods);
  if (periods.size() < yield_least_cases || distinct.size() < 2) {
    return bad_input(
        "too few rows: {} training rows have both an outcome and an earlier one in their group. At least {} are "
        "needed, in a table of three periods or more",
        periods.size(), yield_least_cases);
  }
  const auto later = distinct.size() / 2;
  const auto folds = std::min(later, yield_fold_limit);
  Column starts;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    starts.push_back(distinct[distinct.size() - later + fold * later / folds]);
  }
  return starts;
}

// A network's forecasts for periods that it had not seen, before they are blended with the last outcome.
struct YieldTrial {
  struct Point {
    double answer;
    double last;
    double outcome;
    double swing;
  };
  std::vector<Point> points;

  // As logarithms of the ratio, so that a collapse in one small group does not decide everything.
  [[nodiscard]] Column errors(double trust) const {
    Column sizes;
    for (const auto& point : points) {
      sizes.push_back(std::abs(std::log(blend_yield(point.last, point.answer, trust) / point.outcome)));
    }
    return sizes;
  }

  [[nodiscard]] double relative_error(double trust) const {
    Column sizes;
    for (const auto& point : points) {
      sizes.push_back(std::abs(blend_yield(point.last, point.answer, trust) / point.outcome - 1));
    }
    return tabular::mean(sizes);
  }

  // The least trust whose error is within one standard error of the best one's.
  [[nodiscard]] double cautious_trust() const {
    Column means;
    for (const double trust : yield_trusts) means.push_back(tabular::mean(errors(trust)));
    const auto best = errors(yield_trusts[tabular::smallest(means)]);
    for (const double trust : yield_trusts) {
      if (standard_errors_worse(errors(trust), best) <= 1) return trust;
    }
    return yield_trusts.front();
  }
};

struct YieldDesign {
  YieldForm form = YieldForm::change;
  int hidden = 6;
  Indices kept;
};

class YieldTrainer {
 public:
  YieldTrainer(const YieldTable& table, Column fold_starts, const YieldModel& model, std::uint64_t seed)
      : table_(table), fold_starts_(std::move(fold_starts)), seed_(seed) {
    for (std::size_t feature = 0; feature < table.columns.size(); ++feature) {
      if (tabular::quantile(table.columns[feature], 0) > 0) positive_.push_back(feature);
    }
    for_each_harvest(table, [&](std::span<const PastYield> past, std::size_t /*row*/) {
      if (!past.empty()) swings_.push_back(model.swing(past));
    });
  }

  [[nodiscard]] YieldEncoding encoding(YieldForm form) const {
    return {form, form == YieldForm::published ? Indices{} : positive_};
  }

  [[nodiscard]] std::vector<YieldCase> cases(YieldForm form) const {
    const auto chosen = encoding(form);
    std::vector<YieldCase> all;
    for_each_harvest(table_, [&](std::span<const PastYield> past, std::size_t row) {
      if (!past.empty() || !chosen.needs_past()) all.push_back(chosen.make_case(table_, past, row));
    });
    return all;
  }

  [[nodiscard]] Column gain_ratios(YieldForm form) const { return yield_gain_ratios(encoding(form), cases(form)); }

  [[nodiscard]] YieldDesign selected(YieldForm form, int hidden) const {
    return {form, hidden, select_by_gain_ratio(gain_ratios(form))};
  }

  [[nodiscard]] YieldNetwork fit(const YieldDesign& design, const std::vector<YieldCase>& known, int members) const {
    return YieldNetwork::fit(encoding(design.form), design.kept, known, design.hidden, members, seed_);
  }

  // Each step scales and trains on the periods before it alone.
  [[nodiscard]] YieldTrial validate(const YieldDesign& design) const {
    const auto all = cases(design.form);
    std::vector<YieldNetwork> networks;
    for (const double start : fold_starts_) {
      auto earlier = all;
      std::erase_if(earlier, [&](const YieldCase& known) { return known.period >= start; });
      networks.push_back(fit(design, earlier, yield_trial_members));
    }
    YieldTrial trial;
    auto swing = swings_.begin();
    for (const auto& known : all) {
      if (is_blank(known.last)) continue;
      const auto steps = std::ranges::upper_bound(fold_starts_, known.period) - fold_starts_.begin();
      if (steps > 0) trial.points.push_back({networks[steps - 1].forecast(known), known.last, known.outcome, *swing});
      ++swing;
    }
    return trial;
  }

  [[nodiscard]] Column errors(const YieldDesign& design) const {
    const auto trial = validate(design);
    return trial.errors(design.form == YieldForm::published ? 1 : trial.cautious_trust());
  }

 private:
  const YieldTable& table_;
  Column fold_starts_;
  std::uint64_t seed_;
  Indices positive_;
  Column swings_;  // Of each case that has a past, in the order of cases().
};

// A gain ratio looks at one feature at a time, so it misses one whose effect a stronger one hides. Each form is
// therefore tried with all features too, and one that the ratio dropped is taken back if it clearly helps.
YieldDesign choose_yield_design(const YieldTrainer& trainer, std::size_t features, int hidden,
                                const Training& training) {
  constexpr std::array forms{YieldForm::change, YieldForm::growth, YieldForm::usual, YieldForm::level};
  const auto all = tabular::first_indices(features);
  YieldDesign best;
  Column errors;
  Column errors_with_all;
  const auto lower_of = [](const Column& one, const Column& other) {
    return tabular::mean(one) <= tabular::mean(other) ? one : other;
  };
  for (std::size_t i = 0; i < forms.size(); ++i) {
    training.report("form", i + 1, forms.size());
    // A form in which no feature passes the selection has nothing to offer over the first but luck.
    if (i > 0 && std::ranges::max(trainer.gain_ratios(forms[i])) <= least_gain_ratio) continue;
    const auto design = trainer.selected(forms[i], hidden);
    const auto selected = trainer.errors(design);
    const auto with_all = trainer.errors({forms[i], hidden, all});
    if (i == 0 || is_clearly_better(lower_of(selected, with_all), lower_of(errors, errors_with_all))) {
      best = design;
      errors = selected;
      errors_with_all = with_all;
    }
  }
  for (const auto feature : all) {
    if (std::ranges::binary_search(best.kept, feature)) continue;
    auto wider = best;
    wider.kept.insert(std::ranges::upper_bound(wider.kept, feature), feature);
    const auto wider_errors = trainer.errors(wider);
    if (is_clearly_better(wider_errors, errors)) {
      best = wider;
      errors = wider_errors;
    }
  }
  if (is_clearly_better(errors_with_all, errors)) best.kept = all;
  return best;
}

// Sets the design's hidden size to the best of those tried.
std::vector<tabular::SizeTrial> choose_hidden_size(const YieldTrainer& trainer, const HiddenRange& range,
                                                   YieldDesign& design) {
  const auto trials = tabular::bisect_size(range.least, range.most, [&](int size) {
    return tabular::mean(trainer.errors({design.form, size, design.kept}));
  });
  design.hidden = std::ranges::min(trials, {}, &tabular::SizeTrial::error).size;
  return trials;
}

double typical_yield_swing(const YieldTable& table) {
  Column steps;
  for_each_harvest(table, [&](std::span<const PastYield> past, std::size_t row) {
    if (!past.empty()) steps.push_back(std::abs(std::log(table.outcomes[row] / past.back().outcome)));
  });
  return std::max(tabular::mean(steps), 1e-3);
}

// Split conformal prediction: of n errors, the one of rank (n + 1) times the share bounds the next as often.
double range_in_swings(const YieldTrial& trial, double trust) {
  auto errors = trial.errors(trust);
  for (std::size_t i = 0; i < errors.size(); ++i) errors[i] /= trial.points[i].swing;
  std::ranges::sort(errors);
  const auto rank = static_cast<std::size_t>(std::ceil(static_cast<double>(errors.size() + 1) * yield_range_share));
  return errors[std::min(rank, errors.size()) - 1];
}

Result<YieldTable> usable_yield_table(const YieldTable& given, Names& warnings) {
  Indices known;
  for (std::size_t row = 0; row < given.outcomes.size(); ++row) {
    if (given.outcomes[row] > 0) known.push_back(row);
  }
  auto table = given.with_rows(known);
  if (tabular::distinct_values(table.outcomes).size() < 2) {
    return bad_input("the target is constant: every training row has the same outcome, so there is nothing to learn");
  }
  if (const auto lost = std::ranges::count(given.outcomes, 0.0); lost > 0) {
    warnings.push_back(fmt::format("{} rows with an outcome of 0 are left out: total losses are not forecast", lost));
  }
  const auto usable = PONDWATCH_TRY(usable_features(table.features, table.columns, warnings));
  table.features = pick(table.features, usable);
  table.columns = pick(table.columns, usable);
  return table;
}

}  // namespace

Result<YieldModel> train_yield(const YieldTable& given, const Training& training, const HiddenRange& hidden) {
  if (hidden.least < 1 || hidden.most < hidden.least || hidden.most > 50) {
    return bad_input("the hidden size's range must lie within 1 to 50, smaller end first");
  }
  YieldModel model;
  auto fold_starts = PONDWATCH_TRY(yield_fold_starts(given));
  const auto table = PONDWATCH_TRY(usable_yield_table(given, model.warnings));
  model.features = table.features;
  model.typical_swing = typical_yield_swing(table);
  const YieldTrainer trainer(table, std::move(fold_starts), model, training.seed);

  auto design = trainer.selected(YieldForm::published, hidden.least);
  model.sizes_tried = choose_hidden_size(trainer, hidden, design);
  model.as_published = trainer.fit(design, trainer.cases(design.form), 1);
  if (!training.published) {
    design = choose_yield_design(trainer, table.features.size(), (hidden.least + hidden.most) / 2, training);
    model.sizes_tried = choose_hidden_size(trainer, hidden, design);
  }
  training.report("hidden size", model.sizes_tried.size(), model.sizes_tried.size());

  const auto trial = trainer.validate(design);
  const double trust = training.published ? 1 : trial.cautious_trust();
  model.range_swings = range_in_swings(trial, trust);
  model.validation_error = trial.relative_error(trust);
  model.validation_baseline = trial.relative_error(0);

  const auto cases = trainer.cases(design.form);
  model.gain_ratios = trainer.gain_ratios(design.form);
  model.network = trainer.fit(design, cases, yield_final_members);
  model.unselected = trainer.fit({design.form, design.hidden, tabular::first_indices(table.features.size())}, cases,
                                 yield_final_members);
  model.network.trust = model.unselected.trust = trust;
  for (const auto row : check_rows(cases.size())) model.check_inputs.push_back(cases[row].inputs);
  return model;
}

}  // namespace pondwatch::planning
