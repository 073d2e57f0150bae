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

// Each command's file adds itself with one of these at namespace scope, its options living in a static struct:
//
//   const Registration serve_registration([] {
//     static ServeOptions options;
//     return Command{"serve", "Run the daemon", "pondwatch serve --config farm.toml",
//                    {config_option(options.config)}, [] { return run_serve(options); }};
//   });
struct Registration {
  explicit Registration(Command (*describe)()) noexcept;
};

// Every registered command, by name.
std::vector<Command> all_commands();

// --config, which defaults to the package's file.
Option config_option(std::string& target);

}  // namespace pondwatch
