#include "models/feed/feed_model.hpp"

#include <cmath>
#include <utility>

#include "models/nn/predictor.hpp"
#include "proto/base/embedded.hpp"
#include "proto/base/strings.hpp"

namespace pondwatch {

std::span<const EmbeddedFile> feed_model_files();

namespace {

constexpr int feed_network_limit = 16;

class NetworkFeedPredictor final : public FeedPredictor {
 public:
  NetworkFeedPredictor(std::string name, FeedEnsemble ensemble)
      : name_(std::move(name)), ensemble_(std::move(ensemble)) {
    for (const auto& network : ensemble_.networks) predictors_.emplace_back(network);
  }

  [[nodiscard]] std::string name() const override { return name_; }

  [[nodiscard]] std::optional<double> predict(std::span<const Intake> past, const Intake& next) const override {
    const auto window = ensemble_.window(past, next);
    if (!window) return std::nullopt;
    const double grams = window->predicted_g(mean_outputs(window->input));
    return std::isfinite(grams) ? std::optional(grams) : std::nullopt;
  }

  [[nodiscard]] std::size_t input_size() const { return predictors_.front().shape().input_size(); }

  [[nodiscard]] std::vector<float> mean_outputs(std::span<const float> input) const {
    std::vector<float> mean(predictors_.front().shape().outputs);
    for (auto& predictor : predictors_) {
      const auto outputs = predictor.run(input);
      for (std::size_t k = 0; k < mean.size(); ++k) mean[k] += outputs[k] / static_cast<float>(predictors_.size());
    }
    return mean;
  }

  [[nodiscard]] std::vector<double> answer_check(std::span<const double> input) const {
    const auto outputs = mean_outputs(std::vector<float>(input.begin(), input.end()));
    return {outputs.begin(), outputs.end()};
  }

 private:
  std::string name_;
  FeedEnsemble ensemble_;
  // Every prediction overwrites their buffers, hence one thread at a time. None depends on an earlier one.
  mutable std::vector<nn::Predictor> predictors_;
};

std::string feed_network_key(std::size_t index) { return fmt::format("network{}", index + 1); }

Result<> check_feed_shape(const nn::NetworkShape& found, FeedForm form) {
  const auto needed = feed_network_shape(form, found.architecture);
  if (found.steps == needed.steps && found.inputs == needed.inputs && found.extras == needed.extras &&
      found.outputs == needed.outputs) {
    return {};
  }
  return bad_input("the network takes {} x {} + {} inputs and gives {} outputs, but its form needs {} x {} + {} and {}",
                   found.steps, found.inputs, found.extras, found.outputs, needed.steps, needed.inputs, needed.extras,
                   needed.outputs);
}

}  // namespace

Result<FeedEnsemble> FeedEnsemble::read(const ModelFile& file) {
  const auto form_name = PONDWATCH_TRY(file.payload.text("form"));
  const auto form = parse_feed_form(form_name);
  if (!form) return bad_input("the feed model's form '{}' is unknown to this pondwatch", printable(form_name));
  if (file.inputs != feed_input_names(*form)) return bad_input("the feed model's inputs are not those of its form");
  if (*form == FeedForm::published && file.scaling.size() != published_columns({}).size()) {
    return bad_input("the feed model scales {} columns instead of {}", file.scaling.size(),
                     published_columns({}).size());
  }
  FeedEnsemble ensemble{*form, file.scaling, {}};
  const int count = PONDWATCH_TRY(file.payload.integer("networks", 1, feed_network_limit));
  for (int index = 0; index < count; ++index) {
    ensemble.networks.push_back(PONDWATCH_TRY(nn::Network::read(file.payload, feed_network_key(index))));
    PONDWATCH_TRY(check_feed_shape(ensemble.networks.back().shape(), *form));
  }
  return ensemble;
}

ModelFile FeedEnsemble::to_file(const std::vector<std::vector<float>>& check_inputs) const {
  ModelFile file{.kind = ModelKind::feed, .inputs = feed_input_names(form), .scaling = scaling};
  file.payload.texts["form"] = name(form);
  file.payload.set_number("networks", static_cast<double>(networks.size()));
  for (std::size_t index = 0; index < networks.size(); ++index) {
    networks[index].write(file.payload, feed_network_key(index));
  }
  const NetworkFeedPredictor predictor({}, *this);
  for (const auto& floats : check_inputs) {
    const std::vector<double> input(floats.begin(), floats.end());
    file.checks.push_back({input, predictor.answer_check(input)});
  }
  return file;
}

std::optional<FeedWindow> FeedEnsemble::window(std::span<const Intake> rows, const Intake& next) const {
  const auto past = readable_past(rows, next.time);
  if (form == FeedForm::published) return published_window(past, next, scaling);
  return ratio_window(past, next);
}

Result<std::shared_ptr<const FeedPredictor>> open_feed_model(const ModelFile& file) {
  const auto predictor = std::make_shared<NetworkFeedPredictor>(file.name, PONDWATCH_TRY(FeedEnsemble::read(file)));
  PONDWATCH_TRY(replay_checks(file, predictor->input_size(),
                              [&](std::span<const double> input) { return predictor->answer_check(input); }));
  return predictor;
}

Result<std::shared_ptr<const FeedPredictor>> load_feed_model(const Path& path) {
  auto model = open_feed_model(PONDWATCH_TRY(load_model_file(path, ModelKind::feed)));
  if (!model) return fail(model.error().during(path.string()));
  return model;
}

Result<ModelFile> builtin_feed_model_file() { return parse_model(feed_model_files().front().content, ModelKind::feed); }

Result<std::shared_ptr<const FeedPredictor>> builtin_feed_model() {
  return open_feed_model(PONDWATCH_TRY(builtin_feed_model_file()));
}

}  // namespace pondwatch
