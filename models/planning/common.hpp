#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/common/model_file.hpp"
#include "models/common/progress.hpp"
#include "models/tabular/dataset.hpp"

namespace pondwatch::planning {

using tabular::blank;
using tabular::Column;
using tabular::Indices;
using tabular::is_blank;
using tabular::pick;
using Names = std::vector<std::string>;

inline constexpr std::size_t feature_limit = 64;

struct Training {
  bool published = false;  // The method as its authors give it, without our changes.
  std::uint64_t seed = 1;
  ProgressCallback progress;

  void report(std::string_view stage, std::size_t step, std::size_t steps) const;
};

struct RowSplit {
  Indices train;
  Indices held_out;
};

// The features that can be learnt from. One with under two values is left out with a warning; a constant one is an
// error, as is having none left.
Result<Indices> usable_features(const Names& names, const std::vector<Column>& columns, Names& warnings);

// A list of texts in a model's payload.
void write_names(ModelPayload& payload, const std::string& key, const Names& names);
Result<Names> read_names(const ModelPayload& payload, const std::string& key);

void write_indices(ModelPayload& payload, const std::string& key, const Indices& indices);
Result<Indices> read_indices(const ModelPayload& payload, const std::string& key, std::size_t below);

// Numbers that must all be finite.
Result<Column> read_finite(const ModelPayload& payload, const std::string& key, std::size_t size);

// Refuses a file with no inputs, too many, or a scaling of another width.
Result<> check_model_inputs(const ModelFile& file, std::size_t scaled_columns);

// A few rows from across a table, for the checks in a model file.
Indices check_rows(std::size_t rows);

// Separated by commas, and fit to print.
std::string join_names(const Names& names);

}  // namespace pondwatch::planning
