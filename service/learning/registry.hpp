#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "models/common/model_file.hpp"
#include "proto/base/time.hpp"

namespace pondwatch {

inline constexpr std::array learned_kinds{ModelKind::alert, ModelKind::feed};

// A model that the farm trained, and that won.
struct InstalledModel {
  int number = 0;
  std::string name;
  Time installed;
  Time trained_until;
  Time judged_until;
  std::string evidence;  // How it scored against the model it replaced.
};

struct ModelVersions {
  std::vector<InstalledModel> models;  // The last one is in use. Without any, the built-in model is.
  int last_number = 0;
  // The data up to here made a model that someone rolled back, so it cannot speak for another.
  std::optional<Time> rejected_until;
  std::string last_outcome;
};

// The farm's own models, in data_dir/models. A model's file is written once and never changed; replacing the index
// is the swap, and is atomic. Anyone may read; whoever writes holds lock().
class ModelRegistry {
 public:
  static constexpr std::size_t kept_models = 8;

  // An empty one.
  explicit ModelRegistry(const Path& data_dir) : folder_(data_dir / "models") {}
  // A missing index reads as empty.
  static Result<ModelRegistry> read(const Path& data_dir);
  // Sets a damaged index aside and starts afresh, but refuses that of a newer version.
  static Result<ModelRegistry> read_to_change(const Path& data_dir);
  static Result<Descriptor> lock(const Path& data_dir);

  [[nodiscard]] Path index_file() const { return folder_ / "index.json"; }
  [[nodiscard]] Path model_file(ModelKind kind, int number) const;
  [[nodiscard]] const ModelVersions& versions(ModelKind kind) const {
    return versions_[kind == ModelKind::alert ? 0 : 1];
  }
  [[nodiscard]] std::optional<Time> last_run() const { return last_run_; }

  // Each of these is on disk when it returns.
  Result<> note_run(Time now);
  Result<> note_outcome(ModelKind kind, std::string outcome);
  // Gives `entry` its number.
  Result<> install(const ModelFile& file, InstalledModel entry);
  // Returns the model taken out of use.
  Result<InstalledModel> roll_back(ModelKind kind);

 private:
  ModelVersions& versions_to_change(ModelKind kind) { return versions_[kind == ModelKind::alert ? 0 : 1]; }
  [[nodiscard]] Result<> save() const;

  Path folder_;
  std::array<ModelVersions, learned_kinds.size()> versions_;
  std::optional<Time> last_run_;
};

}  // namespace pondwatch
