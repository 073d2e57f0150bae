#pragma once

#include <gmock/gmock.h>

#include "proto/codec/messages.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {

// `pondwatch serve` on a broker of its own, and the other commands beside it.
class ServedFarm : public testing::Test {
 protected:
  void configure(FarmConfig farm) {
    farm.mqtt_url = broker_.url();
    config_ = write_config(folder_, farm).string();
  }

  void start(FarmConfig farm = {}) {
    configure(std::move(farm));
    restart();
  }

  void restart() {
    if (daemon_) daemon_->kill();
    daemon_.reset();
    heard_.clear();
    daemon_.emplace(pondwatch_command({"serve", "--config", config_}));
    ASSERT_TRUE(heard_.wait_for("pondwatch/farm/status", "true"));
  }

  void send(std::string_view channel, const std::string& payload, bool retained = false) {
    heard_.publish(fmt::format("pondwatch/farm/p1/{}", channel), payload, retained);
  }

  Finished command(Arguments arguments) {
    arguments.insert(arguments.end(), {"--config", config_});
    return run_pondwatch(arguments);
  }

  bool eventually_prints(const Arguments& arguments, std::string_view text) {
    return wait_until([&] { return command(arguments).out.find(text) != std::string::npos; });
  }

  Alert alert_with(std::string_view text) {
    return must(decode_alert(heard_.wait_for("pondwatch/farm/p1/alert", text).value().payload));
  }

  TempFolder folder_;
  Broker broker_;
  Recorder heard_{broker_};
  std::string config_;
  std::optional<Process> daemon_;
};

}  // namespace pondwatch::test
