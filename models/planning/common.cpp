#include "models/planning/common.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/tabular/statistics.hpp"
#include "proto/base/strings.hpp"

namespace pondwatch::planning {

void Training::report(std::string_view stage, std::size_t step, std::size_t steps) const {
  if (progress) progress({stage, static_cast<int>(step), static_cast<int>(steps)});
}

Result<Indices> usable_features(const Names& names, const std::vector<Column>& columns, Names& warnings) {
  if (names.size() > feature_limit)
    return bad_input("{} features are over the limit of {}", names.size(), feature_limit);
  Indices usable;
  for (std::size_t feature = 0; feature < names.size(); ++feature) {
    const auto values = tabular::sorted_values(columns[feature]);
    const auto name = printable(names[feature]);
    if (values.size() < 2) {
      warnings.push_back(fmt::format("\"{}\" is left out: fewer than two training rows have a value for it", name));
    } else if (values.front() == values.back()) {
      return bad_input(
          "the feature \"{}\" is constant: it has the same value in every training row, so nothing can be learnt "
          "from it. Take it out of --features",
          name);
    } else {
      usable.push_back(feature);
    }
  }
  if (usable.empty()) return bad_input("every feature is blank in the training rows");
  return usable;
}

void write_names(ModelPayload& payload, const std::string& key, const Names& names) {
  payload.set_number(key + ".count", static_cast<double>(names.size()));
  for (std::size_t i = 0; i < names.size(); ++i) payload.texts[fmt::format("{}.{}", key, i)] = names[i];
}

Result<Names> read_names(const ModelPayload& payload, const std::string& key) {
  const int count = PONDWATCH_TRY(payload.integer(key + ".count", 0, static_cast<int>(payload.texts.size())));
  Names names;
  for (int i = 0; i < count; ++i) names.push_back(PONDWATCH_TRY(payload.text(fmt::format("{}.{}", key, i))));
  return names;
}

void write_indices(ModelPayload& payload, const std::string& key, const Indices& indices) {
  payload.arrays[key].assign(indices.begin(), indices.end());
}

Result<Indices> read_indices(const ModelPayload& payload, const std::string& key, std::size_t below) {
  const auto numbers = PONDWATCH_TRY(payload.numbers(key));
  const auto valid = [&](double value) { return value >= 0 && value < static_cast<double>(below); };
  if (!std::ranges::all_of(numbers, valid)) return bad_input("the model's '{}' holds a number out of range", key);
  return Indices(numbers.begin(), numbers.end());
}

Result<Column> read_finite(const ModelPayload& payload, const std::string& key, std::size_t size) {
  auto numbers = PONDWATCH_TRY(payload.numbers(key, size));
  if (std::ranges::any_of(numbers, is_blank)) return bad_input("the model's '{}' has a gap", key);
  return numbers;
}

Result<> check_model_inputs(const ModelFile& file, std::size_t scaled_columns) {
  if (file.inputs.empty() || file.inputs.size() > feature_limit || file.scaling.size() != scaled_columns) {
    return bad_input("the model's {} inputs and {} scaled columns do not fit", file.inputs.size(), file.scaling.size());
  }
  return {};
}

Indices check_rows(std::size_t rows) { return {0, rows / 4, rows / 2, rows * 3 / 4, rows - 1}; }

std::string join_names(const Names& names) {
  Names shown;
  for (const auto& name : names) shown.push_back(printable(name));
  return fmt::format("{}", fmt::join(shown, ", "));
}

}  // namespace pondwatch::planning
