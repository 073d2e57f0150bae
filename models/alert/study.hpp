#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/alert/scores.hpp"
#include "models/alert/series.hpp"
#include "models/common/progress.hpp"

// Compares the published network with its variants and rivals on oxygen. Each is trained afresh on the first part of
// every pond's time and scored on the rest.
namespace pondwatch::alert {

inline constexpr double study_training_share = 0.7;
inline constexpr std::array study_horizons_min{2, 60};
inline constexpr std::array study_size_shares{0.2, 0.4, 0.6, 0.8, 1.};

struct StudyRow {
  std::string name;
  std::array<LevelScore, study_horizons_min.size()> by_horizon;
  // At the longer horizon. Empty for a variant that is not tried by size, and without counts where too little is left.
  std::vector<LevelScore> by_size;
};

struct Study {
  std::vector<StudyRow> rows;  // The last is "no change".
  Millis interval{};           // The longest usual one between readings.
};

// `examples` are shown to each network.
Result<Study> run_study(std::span<const WaterSeries> ponds, std::uint64_t seed, std::size_t examples,
                        const ProgressCallback& progress = {});

}  // namespace pondwatch::alert
