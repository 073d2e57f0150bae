#pragma once

#include "service/workbench/planning/commands.hpp"
#include "service/workbench/planning/input_tables.hpp"

// The steps that the commands of all three kinds share.
namespace pondwatch::planning {

// The request's files. Fails at once if an output would replace an input or has no folder, not after training.
Result<InputTables> open_tables(const Request& request);
// For `predict`, which writes its one table back.
Result<InputTables> open_one_table(const Request& request);

Names split_list(std::string_view list);

// --features as the file spells them. None may repeat, or be one of the columns that hold the outcome.
Result<Names> feature_names(const Request& request, const InputTables& input, const Names& outcome_columns);

Training training_for(const Request& request, ModelKind kind);

// Where training ends and testing begins: --test-from if it is given, else `otherwise`.
Result<double> first_test_period(const Request& request, const Column& periods, double otherwise);
inline constexpr double end_of_time = std::numeric_limits<double>::infinity();

// The earlier rows train, and the others are held out.
RowSplit split_at(const Column& periods, double first_later);

// What a model file says about the table that it was trained on.
struct TrainingOrigin {
  ColumnNames columns;
  std::size_t rows = 0;
  double last_period = blank;
  double cell_degrees = blank;  // Only if positions were gathered into cells.
};

Result<> save_planning_model(ModelFile file, const TrainingOrigin& origin, const Request& request);
// Columns named in the request take the place of the file's own.
TrainingOrigin read_origin(const ModelFile& file, const Request& request);

template <class Model>
struct Trained {
  Model model;
  TrainingOrigin origin;
};

template <class Model>
Result<Trained<Model>> load_planning_model(const Request& request, ModelKind kind) {
  const auto file = PONDWATCH_TRY(load_model_file(request.model, kind));
  auto model = Model::from_file(file);
  if (!model) return fail(model.error().during(request.model));
  return Trained<Model>{std::move(*model), read_origin(file, request)};
}

void log_warnings(const Names& warnings);

// A warning if any of the scored periods are no later than the model's training.
Names overlap_warning(const TrainingOrigin& origin, const Column& scored_periods);

}  // namespace pondwatch::planning
