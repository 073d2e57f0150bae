#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/common/payload.hpp"
#include "models/common/scaler.hpp"
#include "proto/base/result.hpp"
#include "proto/system/files.hpp"

namespace pondwatch {

inline constexpr int model_format_version = 1;
inline constexpr std::size_t model_check_limit = 64;

enum class ModelKind : std::uint8_t { alert, feed, bloom, yield, grounds };

std::string_view name(ModelKind kind);

// What the model answered when it was saved. NaN in `input` stands for a missing value.
struct ModelCheck {
  std::vector<double> input;
  std::vector<double> output;
};

// The envelope around every kind of model; docs/models/model-files.md describes its JSON.
struct ModelFile {
  ModelKind kind = ModelKind::alert;
  std::string name;
  std::vector<std::string> inputs;
  MinMaxScaler scaling;                           // Empty, or one column per scaled value.
  std::map<std::string, std::string> provenance;  // Data, seed, settings, credits: for people to read.
  ModelPayload payload;
  std::vector<ModelCheck> checks;
};

// The same model always gives the same text.
std::string serialise_model(const ModelFile& model);
// Checks the version, checksum and kind. The caller builds its model from the payload, then calls replay_checks().
Result<ModelFile> parse_model(std::string_view text, ModelKind kind);

Result<> save_model_file(const Path& path, const ModelFile& model);  // Atomic.
Result<ModelFile> load_model_file(const Path& path, ModelKind kind);

using ModelFunction = std::function<std::vector<double>(std::span<const double> input)>;

// Fails unless the file has checks and `run` reproduces each within tolerance * (1 + |expected|).
// `run` only ever sees inputs of `input_size`.
Result<> replay_checks(const ModelFile& model, std::size_t input_size, const ModelFunction& run,
                       double tolerance = 1e-3);

}  // namespace pondwatch
