#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "proto/base/result.hpp"

namespace pondwatch {

// Describes an option without CLI11, whose header takes too long to compile in every command's file.
struct Option {
  using Target = std::variant<bool*, int*, double*, std::string*, std::optional<int>*, std::optional<double>*,
                              std::optional<std::string>*, std::vector<std::string>*>;

  std::string name;  // "--config" is an option, "FILE" a positional argument.
  Target target;     // A bool is a flag. A list takes several values, or the option several times.
  std::string help;
  bool required = false;
  std::vector<std::string> choices;
};

struct Command {
  std::string name;  // "serve", or two words such as "train alert".
  std::string summary;
  std::string examples;  // One per line.
  std::vector<Option> options;
  std::function<Result<>()> run;
};

using Commands = std::vector<Command>;

// Each is in the file of that name, and keeps the targets of its options in static variables.
void add_database_commands(Commands& commands);
void add_import_command(Commands& commands);
void add_learning_commands(Commands& commands);
void add_manual_commands(Commands& commands);
void add_model_commands(Commands& commands);
void add_planning_commands(Commands& commands);
void add_record_commands(Commands& commands);
void add_report_commands(Commands& commands);
void add_service_commands(Commands& commands);
void add_setup_commands(Commands& commands);
void add_trial_commands(Commands& commands);
void add_user_commands(Commands& commands);

// Sorted by name.
Commands all_commands();

}  // namespace pondwatch
