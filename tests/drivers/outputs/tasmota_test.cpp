#include <gtest/gtest.h>
#include <httplib.h>

#include <thread>

#include "drivers/outputs/relay.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

TEST(TasmotaRelayTest, SignsInAndSaysWhatToCheckWithoutShowingThePassword) {
  httplib::Server device;
  device.Get("/cm", [](const httplib::Request& request, httplib::Response& response) {
    EXPECT_EQ(request.get_param_value("cmnd"), "Power2");
    EXPECT_EQ(request.get_param_value("user"), "admin");
    response.status = request.get_param_value("password") == "a&b c+%" ? 200 : 401;
    response.set_content(R"({"POWER2":"ON"})", "application/json");
  });
  const int port = device.bind_to_any_port("127.0.0.1");
  std::jthread thread([&] { device.listen_after_bind(); });
  wait_until([&] { return device.is_running(); });

  const TempFolder folder;
  const auto relay = make_relay(TasmotaOutput{"127.0.0.1", port, 2, folder / "password"});
  const auto state = [&]() -> std::string {
    const auto on = relay->is_on();
    if (!on) return on.error().message;
    return on.value() ? "on" : "off";
  };
  folder.write("password", "a&b c+%\n");
  EXPECT_EQ(state(), "on");
  folder.write("password", "wrong\n");
  EXPECT_EQ(state(), "the relay answers HTTP 401; check `host` and `password_file`");
  device.stop();
  thread.join();
  EXPECT_EQ(state(), "no answer from the relay at 127.0.0.1; check its power and network");
}

}  // namespace
}  // namespace pondwatch::test
