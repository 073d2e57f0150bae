#pragma once

#include <memory>
#include <string>

#include "proto/base/strings.hpp"
#include "proto/mqtt/private_broker.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {

// The text with every `old` replaced. Throws if there is none, so a test notices when a shipped file changes.
inline std::string edited(std::string text, std::string_view old, std::string_view fresh) {
  auto at = text.find(old);
  if (at == std::string::npos) throw std::runtime_error(fmt::format("the text has no \"{}\"", old));
  for (; at != std::string::npos; at = text.find(old, at + fresh.size())) text.replace(at, old.size(), fresh);
  return text;
}

// A Mosquitto that runs from a folder laid out by `pondwatch init`, and Mosquitto's own clients to use it.
struct BrokerSite {
  TempFolder folder;
  int port = must(free_port());
  Arguments client_options{"-h", "127.0.0.1"};
  std::unique_ptr<Process> broker;

  [[nodiscard]] std::string config() const { return folder / "pondwatch.toml"; }

  [[nodiscard]] Finished init(Arguments options) const {
    options.insert(options.begin(), {"init", folder.path()});
    return run_pondwatch(options);
  }

  void create(const std::string& farm) const {
    const auto done = init({"--farm", farm, "--port", std::to_string(port)});
    if (done.code != 0) throw std::runtime_error(done.err);
    folder.write("pondwatch.toml", edited(contents(config()), "127.0.0.1:8080", "127.0.0.1:0"));
  }

  void append(const Path& file, const std::string& text) const { folder.write(file, contents(folder / file) + text); }

  void start() {
    broker = std::make_unique<Process>(Arguments{"mosquitto", "-c", folder / "mosquitto/mosquitto.conf"});
    if (!broker->wait_for_output(" running")) throw std::runtime_error(broker->err());
  }

  [[nodiscard]] std::string password(const std::string& account) const {
    return std::string(trim(lines(contents(folder / "accounts" / account)).at(0)));
  }

  [[nodiscard]] Arguments client(const std::string& program, const std::string& account, const Arguments& more) const {
    Arguments command{program, "-p", std::to_string(port), "-V", "5", "-q", "1", "-u",
                      account, "-P", password(account)};
    command.insert(command.end(), client_options.begin(), client_options.end());
    command.insert(command.end(), more.begin(), more.end());
    return command;
  }

  // Whether the broker took it.
  [[nodiscard]] bool publish(const std::string& account, const std::string& topic, const std::string& payload,
                             bool retained = false) const {
    Arguments more{"-t", topic, "-m", payload};
    if (retained) more.emplace_back("-r");
    const auto done = run(client("mosquitto_pub", account, more));
    if (done.code != 0) throw std::runtime_error(done.err);
    return done.err.find("Not authorized") == std::string::npos;
  }

  // Prints "topic payload" for all that the account may read.
  [[nodiscard]] Arguments listener(const std::string& account) const {
    return client("mosquitto_sub", account, {"-v", "-t", "#"});
  }
};

}  // namespace pondwatch::test
