#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "proto/base/strings.hpp"
#include "service/cli/command.hpp"
#include "service/config/config.hpp"
#include "service/web/login_accounts.hpp"

namespace pondwatch {
namespace {

struct UserOptions {
  std::string config;
  std::string name;
  std::string role = "viewer";
};

// Never an argument, which other users of the box could read from the process list.
Result<std::string> read_new_password() {
  if (isatty(STDIN_FILENO) == 0) {
    std::string line;
    if (!std::getline(std::cin, line)) return bad_input("give the password as a line on standard input");
    if (line.ends_with('\r')) line.pop_back();
    return line;
  }
  const auto prompt = [](const char* text) {
    const char* typed = getpass(text);
    return std::string(typed != nullptr ? typed : "");
  };
  auto password = prompt("Password: ");
  if (password != prompt("Again: ")) return bad_input("the two passwords differ");
  return password;
}

Result<> add_user(const UserOptions& options) {
  const auto config = PONDWATCH_TRY(load_config(options.config));
  const auto role = parse_enum<web::Role>(web::role_names, options.role).value_or(web::Role::viewer);
  const auto password = PONDWATCH_TRY(read_new_password());
  const bool added = PONDWATCH_TRY(web::add_account(config.farm.data_dir, options.name, role, password));
  fmt::print("{} {} as {}\n", added ? "Added" : "Replaced", options.name, options.role);
  return {};
}

Result<> remove_user(const UserOptions& options) {
  const auto config = PONDWATCH_TRY(load_config(options.config));
  PONDWATCH_TRY(web::remove_account(config.farm.data_dir, options.name));
  fmt::print("Removed {}\n", options.name);
  return {};
}

Result<> list_users(const UserOptions& options) {
  const auto config = PONDWATCH_TRY(load_config(options.config));
  const auto accounts = PONDWATCH_TRY(web::load_accounts(config.farm.data_dir));
  for (const auto& [user, account] : accounts) fmt::print("{}\t{}\n", user, web::role_name(account.role));
  return {};
}

const Registration user_add_registration([] {
  static UserOptions options;
  return Command{"user add",
                 "Add a dashboard account, or give one a new password and role",
                 "pondwatch user add mei --role operator\npondwatch user add prometheus --role viewer < password.txt",
                 {{"NAME", &options.name, "Shown on acknowledgements and records", true},
                  {"--role", &options.role, "A viewer can only look", true, {"viewer", "operator"}},
                  config_option(options.config)},
                 [] { return add_user(options); }};
});

const Registration user_remove_registration([] {
  static UserOptions options;
  return Command{"user remove",
                 "Remove a dashboard account and sign it out everywhere",
                 "pondwatch user remove mei",
                 {{"NAME", &options.name, "The account", true}, config_option(options.config)},
                 [] { return remove_user(options); }};
});

const Registration user_list_registration([] {
  static UserOptions options;
  return Command{"user list",
                 "List the dashboard's accounts",
                 "pondwatch user list --config farm.toml",
                 {config_option(options.config)},
                 [] { return list_users(options); }};
});

}  // namespace
}  // namespace pondwatch
