#include "models/alert/alert_model.hpp"

#include <algorithm>
#include <numbers>

#include "models/alert/model.hpp"
#include "models/alert/outlook.hpp"
#include "proto/base/embedded.hpp"

namespace pondwatch {
std::span<const EmbeddedFile> alert_model_files();

namespace alert {
namespace {
// Raise it with any change to the inputs or outputs, and keep reading the earlier ones.
constexpr int alert_layout = 1;

// A check's input is an hour of the day and how many hours of a made-up pond's history lead to it. It runs through
// the same code as a real forecast, so it also notices inputs that are no longer built as they were in training.
constexpr std::array<std::array<double, 2>, 3> check_inputs{{{2, 60}, {21, 30}, {5, 0.5}}};

std::vector<double> answers_to_check(const AlertModel& model, std::span<const double> input) {
  const auto bounded = [](double hours) { return std::isnan(hours) ? 0 : std::clamp(hours, 0., 72.); };
  const Tick now = ticks(96h) + static_cast<Tick>(bounded(input[0]) * ticks(1h));
  const auto length = static_cast<Tick>(bounded(input[1]) * ticks(1h));
  std::vector<double> answers;
  for (const auto quantity : forecast_quantities) {
    if (!model.levels[quantity]) continue;
    const auto [middle, swing] = quantity == Quantity::oxygen ? std::pair(6., 3.)
                                 : quantity == Quantity::ph   ? std::pair(8., 0.4)
                                                              : std::pair(26., 2.);
    std::vector<Point> past;
    for (Tick tick = now - length; tick <= now; tick += 5) {
      const double angle = 2 * std::numbers::pi * (tick - ticks(11h)) / ticks(24h);
      past.push_back({tick, static_cast<float>(middle + swing * (std::sin(angle) + 0.03 * std::sin(tick)))});
    }
    const WaterSoFar water{quantity, past, now, past.back().value, now % ticks(24h) * sample_period};
    const BandSide side{{middle - 0.4 * swing, middle - 0.75 * swing, middle - 1.1 * swing}, true};
    const auto chances = LevelRunner(*model.levels[quantity]).run(water, side);
    answers.insert(answers.end(), chances.levels.begin(), chances.levels.end());
    answers.push_back(chances.severe_soon);
    if (quantity == Quantity::oxygen && model.outlook) {
      const auto outlook = OutlookRunner(*model.outlook).run(water, std::nullopt);
      answers.insert(answers.end(), {outlook.low, outlook.min_do_mg_l, outlook.high});
    }
  }
  return answers;
}
}  // namespace

Result<AlertModel> AlertModel::builtin() {
  auto model = PONDWATCH_TRY(from_file(PONDWATCH_TRY(parse_model(alert_model_files()[0].content, ModelKind::alert))));
  model.trained_until.reset();  // Its data is no farm's own.
  return model;
}

Result<AlertModel> AlertModel::load(const Path& path) {
  return from_file(PONDWATCH_TRY(load_model_file(path, ModelKind::alert))).map_error([&](const Error& error) {
    return Error{error.during(path.string()).message, true};
  });
}

Result<AlertModel> AlertModel::from_file(const ModelFile& file) {
  const auto& payload = file.payload;
  if (PONDWATCH_TRY(payload.number("layout")) != alert_layout) {
    return bad_input("this alert model was written by a newer pondwatch; upgrade, or train it again");
  }
  AlertModel model{.name = file.name, .provenance = file.provenance};
  for (const auto quantity : forecast_quantities) {
    const std::string prefix(pondwatch::name(quantity));
    if (quantity == Quantity::oxygen || payload.has(prefix + ".form")) {
      model.levels[quantity] = PONDWATCH_TRY(LevelModel::read(payload, prefix));
    }
  }
  if (payload.has("has_outlook")) {
    model.outlook = PONDWATCH_TRY(nn::Network::read(payload, "outlook"));
    const auto& shape = model.outlook->shape();
    if (shape.input_size() != outlook_shape().input_size() || shape.outputs != outlook_shape().outputs) {
      return bad_input("the outlook network has the wrong shape");
    }
  }
  if (payload.has("trained_until")) model.trained_until = parse_rfc3339(PONDWATCH_TRY(payload.text("trained_until")));
  PONDWATCH_TRY(replay_checks(file, check_inputs[0].size(),
                              [&](std::span<const double> input) { return answers_to_check(model, input); }));
  return model;
}

ModelFile AlertModel::to_file() const {
  ModelFile file{.kind = ModelKind::alert, .name = name, .provenance = provenance};
  file.payload.set_number("layout", alert_layout);
  for (const auto quantity : forecast_quantities) {
    if (!levels[quantity]) continue;
    file.inputs.emplace_back(pondwatch::name(quantity));
    levels[quantity]->write(file.payload, file.inputs.back());
  }
  if (outlook) {
    file.payload.set_number("has_outlook", 1);
    outlook->write(file.payload, "outlook");
  }
  if (trained_until) file.payload.texts["trained_until"] = rfc3339(*trained_until);
  for (const auto& input : check_inputs) {
    file.checks.push_back({{input.begin(), input.end()}, answers_to_check(*this, input)});
  }
  return file;
}

std::string AlertModel::fingerprint() const {
  std::size_t hash = 0;
  const auto mix = [&hash](const nn::Network& network) {
    const auto weights = network.weights();
    hash = hash * 31 +
           std::hash<std::string_view>{}({reinterpret_cast<const char*>(weights.data()), weights.size_bytes()});
  };
  for (const auto& level : levels.items) {
    if (level) mix(level->network);
  }
  if (outlook) mix(*outlook);
  return fmt::format("{:08x}", static_cast<std::uint32_t>(hash));
}

}  // namespace alert

Result<std::shared_ptr<const WaterForecaster>> builtin_alert_model() {
  return alert::AlertModel::builtin().map(alert::make_forecaster);
}

Result<std::shared_ptr<const WaterForecaster>> load_alert_model(const Path& path) {
  return alert::AlertModel::load(path).map(alert::make_forecaster);
}

}  // namespace pondwatch
