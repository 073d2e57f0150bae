#include "models/planning/grounds_scores.hpp"

#include <array>
#include <set>

#include "models/tabular/naive_bayes.hpp"
#include "models/tabular/statistics.hpp"
#include "proto/base/random.hpp"

namespace pondwatch::planning {
namespace {

using CentralCalls = std::vector<bool>;  // One per scored row.

CentralCalls calls_above(const Column& scores, double threshold) {
  CentralCalls calls;
  for (const double score : scores) calls.push_back(score > threshold);
  return calls;
}

Confusion tally_calls(const CentralCalls& calls, const GroundsTable& table, const Indices& rows) {
  Confusion confusion(2);
  for (const auto row : rows) confusion.add(table.outcomes[row] > 0 ? 1 : 0, calls[row] ? 1 : 0);
  return confusion;
}

GroundsScore summarise_calls(const std::vector<CentralCalls>& runs, const GroundsTable& table, const Indices& rows) {
  std::array<Column, 5> figures;
  for (const auto& calls : runs) {
    const auto tally = tally_calls(calls, table, rows);
    const std::array own{tally.accuracy(), tally.precision(1), tally.recall(1), tally.f1(1), tally.macro_f1()};
    for (std::size_t i = 0; i < own.size(); ++i) figures[i].push_back(own[i]);
  }
  using tabular::deviation;
  using tabular::mean;
  const auto& [accuracy, precision, recall, f1, macro_f1] = figures;
  return {runs.size(), mean(accuracy), mean(precision),     mean(recall),
          mean(f1),    mean(macro_f1), deviation(accuracy), deviation(macro_f1)};
}

CentralCalls naive_bayes_calls(const GroundsModel& model, const GroundsTable& table) {
  const auto& history = model.history;
  const auto bins = [&](const GroundsTable& of, std::size_t row) {
    return model.machine.encoder.bins(tabular::row_of(of.columns, row));
  };
  tabular::NaiveBayes bayes(history.factors.size(), grounds_bins, 2);
  for (std::size_t row = 0; row < history.rows(); ++row) bayes.learn(bins(history, row), history.outcomes[row] > 0);
  CentralCalls calls;
  for (std::size_t row = 0; row < table.rows(); ++row) calls.push_back(bayes.probabilities(bins(table, row))[1] > 0.5);
  return calls;
}

// Central if the cell was, in that month, in more than half of the training years.
// Without positions, rows that fall in the same bins count as one cell.
CentralCalls usual_class_calls(const GroundsModel& model, const GroundsTable& table) {
  const auto& history = model.history;
  const bool placed = !history.latitudes.empty() && !table.latitudes.empty();
  const auto cell_of = [&](const GroundsTable& of, std::size_t row) {
    if (placed && !is_blank(of.latitudes[row] + of.longitudes[row])) {
      return Column{of.months[row], of.latitudes[row], longitude_near(of.longitudes[row], 0)};
    }
    const auto bins = model.machine.encoder.bins(tabular::row_of(of.columns, row));
    Column cell(bins.begin(), bins.end());
    cell.push_back(of.months[row]);
    return cell;
  };
  std::map<Column, double> lead;
  for (std::size_t row = 0; row < history.rows(); ++row) lead[cell_of(history, row)] += history.outcomes[row] - 0.5;
  CentralCalls calls;
  for (std::size_t row = 0; row < table.rows(); ++row) calls.push_back(lead[cell_of(table, row)] > 0);
  return calls;
}

}  // namespace

GroundsScores score_grounds(const GroundsModel& model, const GroundsTable& table, std::size_t runs,
                            const Training& training) {
  const auto& settings = model.settings;
  const std::set sizes{20, 50, 100, 200, 400, 860, 1200, settings.hidden};
  const auto side_runs = (runs + 2) / 3;
  const auto fits = 3 * runs + side_runs * (sizes.size() + table.factors.size());
  std::size_t done = 0;
  const auto repeat = [&](const GroundsSettings& tried, const Indices& factors, std::size_t times) {
    const auto history = model.history.with_factors(factors);
    const auto scored = table.with_factors(factors);
    SeededRandom seeds(training.seed);
    std::vector<CentralCalls> calls;
    for (std::size_t run = 0; run < times; ++run) {
      calls.push_back(calls_above(GroundsMachine::fit(history, tried, seeds.bits()).scores(scored), tried.threshold));
      training.report("run", ++done, fits);
    }
    return calls;
  };
  const auto all_rows = tabular::first_indices(table.rows());
  const auto all_factors = tabular::first_indices(table.factors.size());
  const auto summarise = [&](const std::vector<CentralCalls>& calls) {
    return summarise_calls(calls, table, all_rows);
  };

  const auto own = calls_above(model.machine.scores(table), settings.threshold);
  const auto repeated = repeat(settings, all_factors, runs);
  const auto usual = usual_class_calls(model, table);
  auto plain = settings;
  plain.soft = false;
  GroundsScores scores{.confusion = tally_calls(own, table, all_rows),
                       .model = summarise({own}),
                       .repeated = summarise(repeated),
                       .plain_one_hot = summarise(repeat(plain, all_factors, runs)),
                       .published = summarise(repeat({}, all_factors, runs)),
                       .naive_bayes = summarise({naive_bayes_calls(model, table)}),
                       .usual_class = summarise({usual}),
                       .never_central = summarise({CentralCalls(table.rows())})};

  std::map<int, Indices> months;
  for (const auto row : all_rows) months[static_cast<int>(table.months[row])].push_back(row);
  for (const auto& [month, rows] : months) {
    scores.by_month[month] = {rows.size(), summarise_calls(repeated, table, rows),
                              summarise_calls({usual}, table, rows)};
  }
  for (const int size : sizes) {
    auto resized = settings;
    resized.hidden = size;
    scores.by_hidden_size[size] = summarise(repeat(resized, all_factors, side_runs));
  }
  for (const auto factor : all_factors) scores.by_factor.push_back(summarise(repeat(settings, {factor}, side_runs)));
  return scores;
}

}  // namespace pondwatch::planning
