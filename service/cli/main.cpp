#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <map>

#include "proto/base/strings.hpp"
#include "proto/system/log.hpp"
#include "service/cli/command.hpp"

namespace pondwatch {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;

void add_option(CLI::App& app, const Option& option) {
  auto* added = std::visit(
      [&]<class T>(T* target) {
        if constexpr (std::is_same_v<T, bool>) {
          return app.add_flag(option.name, *target, option.help);
        } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
          return app.add_option(option.name, *target, option.help)->capture_default_str();
        } else {
          return app.add_option(option.name, *target, option.help);
        }
      },
      option.target);
  added->required(option.required);
  // Otherwise `--column a=b one.csv two.csv` would take the files for columns.
  if (option.name.starts_with("--") && option.name != "--replay") added->allow_extra_args(false);
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
}

CLI::App& parent_of(CLI::App& app, const std::string& group) {
  static const std::map<std::string, std::string> summaries{{"train", "Train a model on your own data"},
                                                            {"predict", "Add a model's predictions to a table"},
                                                            {"evaluate", "Score a model beside simple baselines"},
                                                            {"model", "List, retrain or roll back the farm's models"},
                                                            {"user", "Manage the dashboard's accounts"}};
  const auto found = app.get_subcommands([&](CLI::App* other) { return other->get_name() == group; });
  if (!found.empty()) return *found.front();
  return *app.add_subcommand(group, summaries.at(group))->require_subcommand(1);
}

std::string examples_footer(std::string_view examples) {
  std::string footer = "Examples:";
  for (const auto line : split(examples, '\n')) footer += fmt::format("\n  {}", line);
  return footer;
}

int report(const Error& error) {
  std::cerr << "pondwatch: " << error.message << '\n';
  return error.bad_input ? exit_bad_input : exit_failure;
}

int run(int argc, char** argv) {
  CLI::App app("Water alarms, forecasts and feeding for shrimp and fish farms.", "pondwatch");
  app.set_version_flag("--version", "pondwatch " PONDWATCH_VERSION);
  app.add_flag_callback(
      "-v,--verbose", [] { log::set_threshold(log::Severity::debug); }, "Log details");
  app.require_subcommand(1)->fallthrough();
  app.footer(
      examples_footer("pondwatch demo\npondwatch serve --config farm.toml\npondwatch status --config farm.toml\n"
                      "pondwatch replay pond1.csv --species nile_tilapia --timezone Asia/Kolkata"));

  const auto commands = all_commands();
  const Command* chosen = nullptr;
  for (const auto& command : commands) {
    const auto words = split(command.name, ' ');
    auto& parent = words.size() == 1 ? app : parent_of(app, std::string(words.front()));
    auto* subcommand = parent.add_subcommand(std::string(words.back()), command.summary);
    subcommand->footer(examples_footer(command.examples))->callback([&] { chosen = &command; });
    for (const auto& option : command.options) add_option(*subcommand, option);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_bad_input;
  }

  const auto result = chosen->run();
  if (!result) return report(result.error());
  if (!std::cout.flush() || std::fflush(stdout) != 0) return report({"cannot write to standard output"});
  return 0;
}

}  // namespace

Commands all_commands() {
  Commands commands;
  for (const auto add : {add_database_commands, add_import_command, add_learning_commands, add_manual_commands,
                         add_model_commands, add_planning_commands, add_record_commands, add_report_commands,
                         add_service_commands, add_setup_commands, add_trial_commands, add_user_commands}) {
    add(commands);
  }
  std::ranges::sort(commands, {}, &Command::name);
  return commands;
}

}  // namespace pondwatch

int main(int argc, char** argv) {
  // A closed socket or a full quota is an error to handle, not a reason to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  pondwatch::log::escape_standard_streams();
  try {
    return pondwatch::run(argc, argv);
  } catch (const std::exception& error) {
    return pondwatch::report({error.what()});
  }
}
