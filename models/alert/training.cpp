#include "models/alert/training.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/alert/examples.hpp"
#include "models/nn/losses.hpp"

namespace pondwatch::alert {
namespace {
constexpr std::size_t most_kept_examples = 400'000;  // Bounds memory; a longer run goes through them again.
constexpr std::size_t least_usable_readings = 48;
constexpr int training_epochs = 10;
constexpr double synthetic_share = 0.2;

// Every eighth pair of days is held back for validation, staggered between ponds, so that training sees all seasons
// and the newest days. The first such pair comes early enough for the least data that is accepted.
bool held_back(std::span<const WaterSeries> ponds, Quantity quantity, std::size_t pond, Tick tick) {
  const auto& points = ponds[pond].points[quantity];
  const Tick block = std::clamp((points.back().tick - points.front().tick) / 8, ticks(6h), ticks(48h));
  return (static_cast<std::size_t>((tick - points.front().tick) / block) + 3 * pond) % 8 == 6;
}

Result<> require_data(std::span<const WaterSeries> ponds, Quantity quantity, double least_days) {
  double days = 0;
  bool varies = false;
  for (const auto& pond : ponds) {
    const auto& points = pond.points[quantity];
    days += pond.days(quantity);
    varies = varies || std::ranges::any_of(points, [&](Point point) { return point.value != points[0].value; });
  }
  if (days < least_days) {
    return bad_input(
        "training needs {} days of {} readings at most 30 minutes apart, but there are {:.1f} (exact "
        "zeros and impossible values do not count)",
        least_days, name(quantity), std::floor(days * 10) / 10);
  }
  if (!varies) return bad_input("{} never changes, so there is nothing to learn; was the probe stuck?", name(quantity));
  return {};
}

Failure too_broken_up(Quantity quantity, Tick ahead) {
  return bad_input("the {} readings have too many gaps: training needs unbroken stretches well over {} minutes long",
                   name(quantity), ahead * sample_period / 1min);
}

Tick level_reach(Tick horizon) { return std::max(horizon, ticks(warning_span)); }

nn::TrainingOptions training_options(std::size_t examples, const TrainingSettings& settings, std::string label) {
  return {.epochs = training_epochs,
          .examples_per_epoch = std::max<std::size_t>(examples / training_epochs, 64),
          .final_rate_share = 0.02F,
          .seed = settings.seed,
          .progress = settings.show_progress ? log_progress(std::move(label)) : ProgressCallback{}};
}

// Cross-entropy plus gamma times the expected transition cost, plus the warning head's log loss.
class LevelLoss {
 public:
  LevelLoss(std::span<const LevelExample> training, const LevelModel& model, double gamma)
      : with_head_(model.has_warning_head()), gamma_(static_cast<float>(gamma)) {
    nn::TransitionCounts counts(level_count);
    for (const auto& example : training) counts.add(level_index(example.now), level_index(example.worst));
    for (int level = 0; level < level_count; ++level) costs_[level] = counts.costs(level);
  }

  float operator()(const LevelExample& example, std::span<const float> output, std::span<float> gradient) const {
    // The full form need not learn that the worst level cannot be better than the level now.
    const int now = level_index(example.now);
    const auto first = static_cast<std::size_t>(with_head_ ? now : 0);
    const auto logits = output.subspan(first, level_count - first);
    const auto slopes = gradient.subspan(first, level_count - first);
    float loss = nn::cross_entropy(logits, level_index(example.worst) - static_cast<int>(first), slopes);
    loss += nn::expected_cost(logits, std::span(costs_[now]).subspan(first), slopes, gamma_);
    if (with_head_ && example.now != Level::severe) {
      loss += nn::logistic_loss(output[level_count], example.severe_soon ? 1 : 0, gradient[level_count]);
    }
    return loss;
  }

 private:
  bool with_head_;
  float gamma_;
  std::array<std::vector<float>, level_count> costs_;
};

nn::Examples for_network(const std::vector<LevelExample>& examples, const ExampleSource& source,
                         const LevelModel& model, const LevelLoss& loss) {
  return {examples.size(),
          [&](std::size_t i, std::span<float> input) {
            model.write_input(source.water_at(examples[i].draw), examples[i].side, input);
          },
          [&](std::size_t i, std::span<const float> output, std::span<float> gradient) {
            return loss(examples[i], output, gradient);
          }};
}

nn::Examples for_network(const std::vector<OutlookExample>& examples, const ExampleSource& source) {
  return {examples.size(),
          [&](std::size_t i, std::span<float> input) { write_outlook_input(source.water_at(examples[i].draw), input); },
          [&](std::size_t i, std::span<const float> output, std::span<float> gradient) {
            float loss = 0;
            for (std::size_t k = 0; k < output.size(); ++k) {
              const bool depth = k < outlook_quantiles.size();
              loss += nn::pinball_loss(output[k], examples[i].targets[k], depth ? outlook_quantiles[k] : 0.5F,
                                       gradient[k], depth ? examples[i].weight : 0.25F);
            }
            return loss;
          }};
}

Result<LevelModel> untrained_levels(Quantity quantity, const TrainingSettings& settings, const ExampleSource& source,
                                    std::span<const LevelExample> training) {
  const int units = quantity == Quantity::oxygen || settings.form != Form::full ? 16 : 8;
  LevelModel model{
      settings.form, settings.horizon,
      PONDWATCH_TRY(nn::Network::create(level_shape(settings.form, settings.architecture, units), settings.seed))};
  for (std::size_t i = 0; i < training.size() && settings.form != Form::full; ++i) {
    model.scaler.observe(std::array{band_position(training[i].side, source.water_at(training[i].draw).value)});
  }
  return model;
}

using Logits = std::array<float, level_count + 1>;

std::vector<Logits> logits_of(const LevelModel& model, const ExampleSource& source,
                              std::span<const LevelExample> examples) {
  LevelRunner runner(model);
  std::vector<Logits> logits(examples.size());
  for (std::size_t i = 0; i < examples.size(); ++i) {
    std::ranges::copy(runner.logits(source.water_at(examples[i].draw), examples[i].side), logits[i].begin());
  }
  return logits;
}

// Of the level and the warning, as the model is calibrated.
double summed_log_loss(const LevelModel& model, std::span<const LevelExample> examples,
                       std::span<const Logits> logits) {
  const auto surprise = [](double chance) { return -std::log(std::max(chance, 1e-6)); };
  double sum = 0;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const auto& example = examples[i];
    if (example.now == Level::severe) continue;
    const auto chances = model.chances(logits[i], example.now);
    sum += surprise(chances.levels[level_index(example.worst)]);
    if (model.has_warning_head()) sum += surprise(example.severe_soon ? chances.severe_soon : 1 - chances.severe_soon);
  }
  return sum;
}

// The correction that makes the model's probabilities fit examples it was not trained on. Few examples move it little.
Calibration calibrate(const LevelModel& model, const ExampleSource& source, std::span<const LevelExample> examples) {
  constexpr double pull_to_neutral = 50;  // Examples overlap, so they say far less than their number suggests.
  const auto logits = logits_of(model, source, examples);
  LevelModel trial = model;
  auto& fitted = trial.calibration = {};
  const auto cost = [&] {
    return summed_log_loss(trial, examples, logits) +
           pull_to_neutral * (std::pow(fitted.level_scale - 1, 2) + std::pow(fitted.stay_bias, 2) +
                              std::pow(fitted.warning_scale - 1, 2) + std::pow(fitted.warning_bias, 2));
  };
  // Four parameters of a convex cost: stepping each in turn, ever finer, is enough.
  double best = cost();
  for (const double step : {0.16, 0.08, 0.04, 0.02}) {
    for (double* value : {&fitted.level_scale, &fitted.stay_bias, &fitted.warning_scale, &fitted.warning_bias}) {
      for (const double move : {step, -step}) {
        for (int moves = 0; moves < 3; ++moves) {
          const double before = std::exchange(*value, *value + move);
          const double tried = cost();
          if (tried >= best) {
            *value = before;
            break;
          }
          best = tried;
        }
      }
    }
  }
  return fitted;
}

std::map<std::string, std::string> describe_training(std::span<const WaterSeries> ponds,
                                                     const TrainingSettings& settings) {
  std::vector<std::string> sources;
  for (const auto& pond : ponds)
    sources.push_back(fmt::format("{} ({:.0f} days)", pond.name, pond.days(Quantity::oxygen)));
  return {{"data", fmt::format("{}", fmt::join(sources, ", "))},
          {"settings", fmt::format("form {}, horizon {} min, gamma {}, seed {}",
                                   form_names.at(static_cast<std::size_t>(settings.form)),
                                   settings.horizon * sample_period / 1min, settings.gamma, settings.seed)}};
}
}  // namespace

Result<LevelModel> train_levels(std::span<const WaterSeries> ponds, Quantity quantity, const TrainingSettings& settings,
                                const std::optional<LevelModel>& start) {
  PONDWATCH_TRY(require_data(ponds, quantity, least_level_days));
  const Tick horizon = start ? start->horizon : settings.horizon;
  const auto source = [&](bool held) {
    return ExampleSource(ponds, quantity, level_reach(horizon), [&](std::size_t pond, Tick first, Tick last) {
      return held_back(ponds, quantity, pond, first) == held && held_back(ponds, quantity, pond, last) == held;
    });
  };
  auto learning = source(false);
  const auto checking = source(true);
  if (learning.usable_readings() < least_usable_readings) return too_broken_up(quantity, level_reach(horizon));

  std::size_t shown = settings.examples;
  if (shown == 0) {
    shown = start ? std::clamp<std::size_t>(4 * learning.usable_readings(), 40'000, 200'000)
                  : std::clamp<std::size_t>(15 * learning.usable_readings(), 40'000, 600'000);
  }
  if (quantity != Quantity::oxygen) shown /= 2;
  SeededRandom random(settings.seed);
  // The other forms cannot tell a quiet probe from a noisy one, so synthetic crashes would only mislead them.
  if ((start ? start->form : settings.form) == Form::full) learning.add_synthetic_crashes(synthetic_share, random);
  const auto training =
      learning.level_examples(std::clamp(shown, least_usable_readings, most_kept_examples), horizon, random);
  const auto validation = checking.level_examples(
      std::min({checking.usable_readings() * 8, shown / 10, std::size_t{30'000}}), horizon, random);

  auto model = start ? *start : PONDWATCH_TRY(untrained_levels(quantity, settings, learning, training));
  auto options = training_options(shown, settings, std::string(name(quantity)));
  options.learning_rate = start ? 1e-3F : model.form == Form::full ? 6e-3F : 2e-2F;
  options.weight_decay = start || model.form != Form::full ? 0 : 0.05F;
  const LevelLoss loss(training, model, settings.gamma);
  PONDWATCH_TRY(model.network.train(for_network(training, learning, model, loss),
                                    for_network(validation, checking, model, loss), options));
  model.calibration = calibrate(model, checking, validation);
  return model;
}

// It has no validation part: a pond gives one night a day, and a network this small needs them all.
Result<nn::Network> train_outlook(std::span<const WaterSeries> ponds, const TrainingSettings& settings,
                                  const std::optional<nn::Network>& start) {
  PONDWATCH_TRY(require_data(ponds, Quantity::oxygen, least_outlook_days));
  const ExampleSource source(ponds, Quantity::oxygen, ticks(outlook_span),
                             [](std::size_t, Tick, Tick) { return true; });
  if (source.usable_readings() < least_usable_readings) return too_broken_up(Quantity::oxygen, ticks(outlook_span));

  std::size_t shown = settings.examples;
  if (shown == 0) {
    shown = start ? std::clamp<std::size_t>(3 * source.usable_readings(), 20'000, 100'000)
                  : std::clamp<std::size_t>(12 * source.usable_readings(), 100'000, 600'000);
  }
  SeededRandom random(settings.seed);
  const auto training =
      source.outlook_examples(std::clamp(shown, least_usable_readings, most_kept_examples / 2), random);
  auto network = start ? *start : PONDWATCH_TRY(nn::Network::create(outlook_shape(), settings.seed));
  auto options = training_options(shown, settings, "outlook");
  options.batch_size = 256;
  options.learning_rate = start ? 2e-3F : 1e-2F;
  options.weight_decay = start ? 0 : 0.15F;
  PONDWATCH_TRY(network.train(for_network(training, source), {}, options));
  return network;
}

Result<TrainedModel> train_alert_model(std::span<const WaterSeries> ponds, const TrainingSettings& settings,
                                       const std::optional<AlertModel>& fallback) {
  TrainedModel trained;
  auto& model = trained.model;
  model.levels[Quantity::oxygen] = PONDWATCH_TRY(train_levels(ponds, Quantity::oxygen, settings));
  const auto note = [&](std::string_view part, const Error& error, bool replaced) {
    trained.notes.push_back(
        fmt::format("{} {}: {}", part, replaced ? "is taken from " + fallback->name : "is left out", error.message));
  };
  const bool fallback_fits =
      fallback && fallback->oxygen().horizon == settings.horizon && fallback->oxygen().form == settings.form;
  for (const auto quantity : {Quantity::temperature, Quantity::ph}) {
    if (auto levels = train_levels(ponds, quantity, settings)) {
      model.levels[quantity] = std::move(*levels);
    } else {
      if (fallback_fits) model.levels[quantity] = fallback->levels[quantity];
      note(fmt::format("The {} forecast", name(quantity)), levels.error(), model.levels[quantity].has_value());
    }
  }
  if (auto outlook = train_outlook(ponds, settings)) {
    model.outlook = std::move(*outlook);
  } else {
    if (fallback) model.outlook = fallback->outlook;
    note("The outlook", outlook.error(), model.outlook.has_value());
  }
  model.name = "alert-" + model.fingerprint();
  model.trained_until = time_of(*newest_tick(ponds));
  model.provenance = describe_training(ponds, settings);
  if (!trained.notes.empty()) model.provenance["notes"] = fmt::format("{}", fmt::join(trained.notes, ". "));
  return trained;
}

std::optional<double> level_loss_from(std::span<const WaterSeries> ponds, Quantity quantity, const LevelModel& model,
                                      Tick first) {
  const ExampleSource source(ponds, quantity, level_reach(model.horizon),
                             [first](std::size_t, Tick from, Tick) { return from >= first; });
  if (source.usable_readings() < least_usable_readings) return std::nullopt;
  SeededRandom random(1);
  const auto examples = source.level_examples(20'000, model.horizon, random);
  return summed_log_loss(model, examples, logits_of(model, source, examples)) / static_cast<double>(examples.size());
}

std::optional<double> outlook_loss_from(std::span<const WaterSeries> ponds, const nn::Network& network, Tick first) {
  const ExampleSource source(ponds, Quantity::oxygen, ticks(outlook_span),
                             [first](std::size_t, Tick from, Tick) { return from >= first; });
  if (source.usable_readings() < least_usable_readings) return std::nullopt;
  SeededRandom random(1);
  const auto examples = source.outlook_examples(10'000, random);
  return network.loss(for_network(examples, source));
}

}  // namespace pondwatch::alert
