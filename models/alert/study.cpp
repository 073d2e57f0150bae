#include "models/alert/study.hpp"

#include <algorithm>

#include "models/alert/evaluation.hpp"
#include "models/alert/training.hpp"

namespace pondwatch::alert {
namespace {
struct StudyVariant {
  std::string_view name;
  Form form;
  nn::Architecture architecture;
  bool penalty;
  bool by_size;
};

constexpr std::array<StudyVariant, 8> study_variants{{
    {"Default CovBiLSTM", Form::full, nn::Architecture::cov_bilstm, true, true},
    {"Default CovBiLSTM, no penalty", Form::full, nn::Architecture::cov_bilstm, false, false},
    {"CovBiLSTM, even lags (as published)", Form::published, nn::Architecture::cov_bilstm, true, true},
    {"CovBiLSTM, even lags, no penalty", Form::published, nn::Architecture::cov_bilstm, false, false},
    {"CovBiLSTM, uneven lags", Form::uneven, nn::Architecture::cov_bilstm, true, false},
    {"CovBiLSTM, uneven lags, no penalty", Form::uneven, nn::Architecture::cov_bilstm, false, false},
    {"Plain LSTM, even lags", Form::published, nn::Architecture::lstm, false, true},
    {"Linear model, even lags", Form::published, nn::Architecture::flat, false, true},
}};

// Every network is scored on the same readings, at most this many over all ponds, to keep the study short.
constexpr std::size_t most_scored_readings = 15'000;

// The oxygen of one pond, cut where training ends.
class StudyPond {
 public:
  StudyPond(const WaterSeries& pond, std::size_t most_scored)
      : oxygen_{pond.name, pond.zone, pond.bands, {}},
        cut_(static_cast<std::size_t>(study_training_share *
                                      static_cast<double>(pond.points[Quantity::oxygen].size()))) {
    auto& points = oxygen_.points[Quantity::oxygen] = pond.points[Quantity::oxygen];
    points.resize(std::min(points.size(), cut_ + most_scored));
  }

  // The newest `share` of the training part.
  [[nodiscard]] WaterSeries training(double share) const {
    return oxygen_.part(tick_at(static_cast<std::size_t>((1 - share) * static_cast<double>(cut_))), tick_at(cut_) - 1);
  }

  [[nodiscard]] QuantityScore score(const WaterForecaster& forecaster) const {
    const auto scored = oxygen_.part(tick_at(cut_) - Window::span, std::numeric_limits<Tick>::max());
    return evaluate(forecaster, scored, tick_at(cut_)).quantities[Quantity::oxygen];
  }

 private:
  [[nodiscard]] Tick tick_at(std::size_t index) const { return oxygen_.points[Quantity::oxygen].at(index).tick; }

  WaterSeries oxygen_;
  std::size_t cut_;
};

struct TrialScore {
  LevelScore network;
  LevelScore no_change;
};

Result<TrialScore> run_trial(std::span<const StudyPond> ponds, const TrainingSettings& settings, double share) {
  std::vector<WaterSeries> training;
  for (const auto& pond : ponds) training.push_back(pond.training(share));
  AlertModel model;
  model.levels[Quantity::oxygen] = PONDWATCH_TRY(train_levels(training, Quantity::oxygen, settings));
  const auto forecaster = make_forecaster(model);
  TrialScore sum;
  for (const auto& pond : ponds) {
    const auto score = pond.score(*forecaster);
    sum.network += score.levels;
    if (!score.rules.empty()) sum.no_change += score.no_change().levels;
  }
  return sum;
}
}  // namespace

Result<Study> run_study(std::span<const WaterSeries> ponds, std::uint64_t seed, std::size_t examples,
                        const ProgressCallback& progress) {
  Study study;
  std::vector<StudyPond> cut;
  for (const auto& pond : ponds) {
    if (pond.points[Quantity::oxygen].empty()) continue;
    cut.emplace_back(pond, most_scored_readings / ponds.size() + 1);
    study.interval = std::max<Millis>(study.interval, usual_interval(pond.points[Quantity::oxygen]) * sample_period);
  }
  StudyRow no_change{"No change"};
  for (const auto& variant : study_variants) {
    auto& row = study.rows.emplace_back(StudyRow{std::string(variant.name)});
    TrainingSettings settings{
        .form = variant.form, .architecture = variant.architecture, .seed = seed, .examples = examples};
    if (!variant.penalty) settings.gamma = 0;
    for (std::size_t i = 0; i < study_horizons_min.size(); ++i) {
      settings.horizon = ticks(study_horizons_min[i] * 1min);
      const auto trial = PONDWATCH_TRY(run_trial(cut, settings, 1));
      row.by_horizon[i] = trial.network;
      no_change.by_horizon[i] = trial.no_change;
    }
    for (std::size_t i = 0; i < study_size_shares.size() && variant.by_size; ++i) {
      const double share = study_size_shares[i];
      row.by_size.push_back(share < 1 ? run_trial(cut, settings, share).value_or(TrialScore{}).network
                                      : row.by_horizon.back());
    }
    if (progress) progress({"network", static_cast<int>(study.rows.size()), static_cast<int>(study_variants.size())});
  }
  no_change.by_size.assign(study_size_shares.size(), no_change.by_horizon.back());
  study.rows.push_back(std::move(no_change));
  return study;
}

}  // namespace pondwatch::alert
