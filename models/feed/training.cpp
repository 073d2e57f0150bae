#include "models/feed/training.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/feed/comparable.hpp"
#include "models/feed/feed_model.hpp"
#include "models/nn/losses.hpp"
#include "proto/base/random.hpp"

namespace pondwatch {
namespace {

constexpr int feed_folds = 5;
constexpr double feed_rows_sampled = 20'000;

struct FeedExample {
  FeedWindow window;
  double eaten_g = 0;
  double weight_per_g = 0;  // Makes an error in grams comparable between a tank and a 10-hectare pond.
  int fold = 0;             // Which fifth of its pond's log it is in.
};
using FeedExampleList = std::vector<const FeedExample*>;

struct LogView {
  std::span<const Intake> known;  // What the model may read.
  std::span<const Intake> truth;  // The same rows with all their outcomes.
  double weight = 1;
  double share = 1;  // Of the rows that become examples.
};

// The mean of the fed rows around this one, times the rows in a day: each day of each pond then counts alike.
double daily_feed_around(std::span<const Intake> rows, std::size_t row) {
  constexpr std::size_t reach = 30;
  const std::size_t first = row - std::min(row, reach);
  const auto around = rows.subspan(first, std::min(rows.size(), row + reach) - first);
  double total = 0;
  double fed = 0;
  for (const Intake& meal : around) {
    total += meal.feed_g.value_or(0);
    fed += was_fed(meal) ? 1 : 0;
  }
  return total / fed / to_days(usual_meal_gap(around));
}

void add_feed_examples(const LogView& view, const FeedEnsemble& model, SeededRandom& random,
                       std::vector<FeedExample>& examples) {
  for (std::size_t row = 0; row < view.truth.size(); ++row) {
    const Intake& meal = view.known[row];
    if (!was_fed(view.truth[row]) || random.uniform() >= view.share) continue;
    if (has_table(meal) && cut_for_oxygen(meal, {})) continue;
    auto window = model.window(view.known.first(row), meal);
    if (!window) continue;
    // A mistyped row must not outweigh the rest.
    const double scale_g = std::max(daily_feed_around(view.truth, row), window->highest_g / 10);
    examples.push_back({std::move(*window), *view.truth[row].feed_g, view.weight / scale_g,
                        static_cast<int>(feed_folds * row / view.truth.size())});
  }
}

// Invents a table that is right for the median meal, so that there is no bias of its own to be learnt.
void fit_table(std::span<Intake> meals) {
  const auto need = [](const Intake& meal) {
    return meal.count * std::pow(meal.mean_weight_g, intake_by_weight_power);
  };
  std::vector<double> rates;
  for (const Intake& meal : meals) {
    if (was_fed(meal) && need(meal) > 0) rates.push_back(*meal.feed_g / need(meal));
  }
  if (rates.empty()) return;
  std::sort(rates.begin(), rates.end());
  for (Intake& meal : meals) meal.table_g = rates[rates.size() / 2] * need(meal);
}

// Beside a table, with no evidence at first, and then with evidence at every meal or only now and then.
std::vector<Intake> as_the_daemon_sees(std::vector<Intake> meals, SeededRandom& random) {
  const auto blind = std::span(meals).first(meals.size() / 8);
  const auto rest = std::span(meals).subspan(blind.size());
  fit_table(blind);
  fit_table(rest);
  for (Intake& meal : blind) meal.feed_g.reset();
  Time change_at = Time::min();
  double evidence_share = 0;
  for (Intake& meal : rest) {
    if (meal.time >= change_at) {
      evidence_share = random.uniform() < 0.5 ? 1 : random.uniform(0.1, 0.6);
      change_at = meal.time + 10 * 24h;
    }
    if (!was_fed(meal) || random.uniform() >= evidence_share) meal.feed_g.reset();
  }
  return meals;
}

// For the ratio form, each log also in the other ways a model may meet it: as daily totals, and as the daemon sees
// it, beside a table and with gaps in the evidence. Long logs are sampled, which bounds memory and time.
std::vector<FeedExample> feed_examples(std::span<const PondIntake> ponds, const FeedEnsemble& model,
                                       SeededRandom& random) {
  double rows = 0;
  for (const auto& pond : ponds) {
    rows += static_cast<double>(std::count_if(pond.meals.begin(), pond.meals.end(), was_fed));
  }
  const double share = feed_rows_sampled / std::max(rows, feed_rows_sampled);
  std::vector<FeedExample> examples;
  for (const auto& pond : ponds) {
    add_feed_examples({pond.meals, pond.meals, 1, share}, model, random, examples);
    if (model.form == FeedForm::published) continue;
    if (logs_each_meal(pond)) {
      const auto totals = daily_totals(pond).meals;
      add_feed_examples({totals, totals, 1, share}, model, random, examples);
    }
    if (std::any_of(pond.meals.begin(), pond.meals.end(), has_table)) continue;
    const auto known = as_the_daemon_sees(pond.meals, random);
    add_feed_examples({known, pond.meals, 0.5, share / 2}, model, random, examples);
  }
  return examples;
}

Result<std::size_t> count_usable_rows(std::span<const PondIntake> ponds) {
  std::size_t rows = 0;
  std::size_t fed = 0;
  std::size_t usable = 0;
  for (const auto& pond : ponds) {
    const auto first_fed = std::find_if(pond.meals.begin(), pond.meals.end(), was_fed);
    rows += pond.meals.size();
    for (auto meal = first_fed; meal != pond.meals.end(); ++meal) {
      fed += was_fed(*meal) ? 1 : 0;
      usable += was_fed(*meal) && meal->time > first_fed->time ? 1 : 0;
    }
  }
  if (usable >= feed_rows_needed) return usable;
  return bad_input(
      "too little data to train a feed model: it needs {} meals or days with feed_g above zero that follow an earlier "
      "one in the same pond, and has {} ({} rows in {} ponds, {} of them fed). Record {} more, as meals eaten or trays",
      feed_rows_needed, usable, rows, ponds.size(), fed, feed_rows_needed - usable);
}

bool starts_from_builtin(const FeedTrainingOptions& options) {
  return !options.from_scratch && options.form == FeedForm::ratio &&
         options.architecture == nn::Architecture::cnn_lstm_attn;
}

Result<FeedEnsemble> untrained_ensemble(std::span<const PondIntake> ponds, const FeedTrainingOptions& options,
                                        SeededRandom& random) {
  if (starts_from_builtin(options)) return FeedEnsemble::read(PONDWATCH_TRY(builtin_feed_model_file()));
  FeedEnsemble model{.form = options.form};
  const auto shape = feed_network_shape(options.form, options.architecture);
  if (options.form == FeedForm::published) {
    for (const auto& pond : ponds) {
      for (const Intake& meal : pond.meals) model.scaling.observe(published_columns(meal));
    }
    model.networks.push_back(PONDWATCH_TRY(nn::Network::create(shape, random.bits())));
    return model;
  }
  for (int fold = 0; fold < feed_folds; ++fold) {
    model.networks.push_back(PONDWATCH_TRY(nn::Network::create(shape, random.bits())));
    // "The same as the last meal" until the data shows better.
    model.networks.back().start_outputs_at(std::vector<float>(shape.outputs));
  }
  return model;
}

float absolute_feed_loss(const FeedExample& example, std::span<const float> output, std::span<float> gradient) {
  const double error_g = example.window.unbounded_g(output) - example.eaten_g;
  const double slope = error_g == 0 ? 0 : std::copysign(example.weight_per_g, error_g);
  for (std::size_t k = 0; k < output.size(); ++k) gradient[k] += static_cast<float>(slope * example.window.terms_g[k]);
  return static_cast<float>(slope * error_g);
}

float published_feed_loss(const FeedExample& example, std::span<const float> output, std::span<float> gradient) {
  const double range_g = example.window.terms_g.front();
  const double scaled = range_g > 0 ? (example.eaten_g - example.window.base_g) / range_g : 0;
  return nn::squared_loss(output[0], static_cast<float>(scaled), gradient[0]);
}

nn::Examples as_network_examples(const FeedExampleList& list, FeedForm form) {
  const auto loss = form == FeedForm::published ? published_feed_loss : absolute_feed_loss;
  return {list.size(),
          [&list](std::size_t index, std::span<float> input) {
            std::copy(list[index]->window.input.begin(), list[index]->window.input.end(), input.begin());
          },
          [&list, loss](std::size_t index, std::span<const float> output, std::span<float> gradient) {
            return loss(*list[index], output, gradient);
          }};
}

nn::TrainingOptions feed_descent_options(const FeedTrainingOptions& options) {
  if (options.form == FeedForm::published) {
    return {.epochs = options.epochs.value_or(80), .batch_size = 32, .examples_per_epoch = 4096, .final_rate_share = 1};
  }
  return {.epochs = options.epochs.value_or(40),
          .batch_size = 64,
          .examples_per_epoch = 4096,
          .learning_rate = starts_from_builtin(options) ? 2e-3F : 1e-2F,
          .final_rate_share = 0.01F,
          .weight_decay = 0.1F};
}

// Each network holds out another fifth of every log to choose its epoch, the first the latest fifth. Together
// they have learnt from every row.
Result<> train_feed_network(FeedEnsemble& model, std::size_t index, const std::vector<FeedExample>& examples,
                            const FeedTrainingOptions& options, std::uint64_t seed) {
  const int held_out = feed_folds - 1 - static_cast<int>(index) % feed_folds;
  FeedExampleList training;
  FeedExampleList validation;
  for (const auto& example : examples) (example.fold == held_out ? validation : training).push_back(&example);
  if (training.empty()) std::swap(training, validation);

  auto descent = feed_descent_options(options);
  descent.seed = seed;
  if (options.progress) {
    descent.progress = [&](Progress progress) {
      progress.step += static_cast<int>(index) * progress.steps;
      progress.steps *= static_cast<int>(model.networks.size());
      options.progress(progress);
    };
  }
  return model.networks[index].train(as_network_examples(training, model.form),
                                     as_network_examples(validation, model.form), descent);
}

void describe_feed_model(ModelFile& file, std::span<const PondIntake> ponds, std::size_t rows,
                         const FeedTrainingOptions& options) {
  Time first = Time::max();
  Time last = Time::min();
  for (const auto& pond : ponds) {
    if (pond.meals.empty()) continue;
    first = std::min(first, pond.meals.front().time);
    last = std::max(last, pond.meals.back().time);
  }
  file.name = fmt::format("feed-{}-{}", name(options.form), name(options.architecture));
  file.provenance = {{"data", fmt::format("{} fed rows of {} ponds", rows, ponds.size())},
                     {"first_row", rfc3339(first)},
                     {"last_row", rfc3339(last)},
                     {"started_from", starts_from_builtin(options) ? "the built-in model" : "random weights"},
                     {"epochs", std::to_string(feed_descent_options(options).epochs)},
                     {"seed", std::to_string(options.seed)}};
}

}  // namespace

Result<ModelFile> train_feed_model(std::span<const PondIntake> ponds, const FeedTrainingOptions& options) {
  const std::size_t rows = PONDWATCH_TRY(count_usable_rows(ponds));
  SeededRandom random(options.seed);
  FeedEnsemble model = PONDWATCH_TRY(untrained_ensemble(ponds, options, random));
  const auto examples = feed_examples(ponds, model, random);
  if (examples.size() < feed_rows_needed / 2) {
    return bad_input(
        "too little data to train a feed model: nearly every fed meal had oxygen under {} mg/L, where "
        "meals are cut. It needs meals eaten in good water",
        short_of_oxygen_mg_l);
  }
  for (std::size_t index = 0; index < model.networks.size(); ++index) {
    PONDWATCH_TRY(train_feed_network(model, index, examples, options, random.bits()));
  }
  ModelFile file = model.to_file(
      {examples.front().window.input, examples[examples.size() / 2].window.input, examples.back().window.input});
  describe_feed_model(file, ponds, rows, options);
  return file;
}

}  // namespace pondwatch
