#include "drivers/outputs/tasmota.hpp"

#include <gmock/gmock.h>
#include <httplib.h>

#include <mutex>
#include <thread>

#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

using testing::ElementsAre;

// A device that answers the commands in `answers`, and notes what it hears.
class TasmotaRelayTest : public testing::Test {
 protected:
  TasmotaRelayTest() {
    device_.Get("/cm", [this](const httplib::Request& request, httplib::Response& response) {
      const std::lock_guard lock(mutex_);
      const auto command = request.get_param_value("cmnd");
      heard_.push_back(command);
      const bool signed_in =
          request.get_param_value("user") == "admin" && request.get_param_value("password") == "a&b c+%";
      response.status = signed_in ? 200 : 401;
      response.set_content(answers_.contains(command) ? answers_.at(command) : R"({"Command":"Unknown"})",
                           "application/json");
    });
    port_ = device_.bind_to_any_port("127.0.0.1");
    thread_ = std::jthread([this] { device_.listen_after_bind(); });
    wait_until([this] { return device_.is_running(); });
    folder_.write("password", "a&b c+%\n");
  }
  ~TasmotaRelayTest() override { device_.stop(); }

  std::unique_ptr<Relay> relay(int number, std::map<std::string, std::string> answers) {
    const std::lock_guard lock(mutex_);
    answers_ = std::move(answers);
    return make_relay(TasmotaOutput{"127.0.0.1", port_, number, folder_ / "password"});
  }
  std::vector<std::string> take_heard() {
    const std::lock_guard lock(mutex_);
    return std::exchange(heard_, {});
  }

  TempFolder folder_;
  std::mutex mutex_;
  std::map<std::string, std::string> answers_;
  std::vector<std::string> heard_;
  httplib::Server device_;
  int port_ = 0;
  std::jthread thread_;
};

TEST_F(TasmotaRelayTest, SignsInAndSaysWhatToCheckWithoutShowingThePassword) {
  const auto second = relay(2, {{"Power2 0", R"({"POWER2":"OFF"})"}});
  EXPECT_TRUE(second->switch_off());
  folder_.write("password", "wrong\n");
  EXPECT_EQ(second->switch_off().error().message, "the relay answers HTTP 401; check `host` and `password_file`");
  device_.stop();
  thread_.join();
  EXPECT_EQ(second->switch_off().error().message, "no answer from the relay at 127.0.0.1; check its power and network");
}

TEST_F(TasmotaRelayTest, ADoseNeverAsksWithABarePowerCommand) {
  const auto only = relay(1, {{"Power1 0", R"({"POWER":"OFF"})"},
                              {"Power1 1", R"({"POWER":"ON"})"},
                              {"PowerOnState", R"({"PowerOnState":0})"},
                              {"SetOption0 0", R"({"SetOption0":"OFF"})"},
                              {"PulseTime1 120", R"({"PulseTime1":{"Set":120,"Remaining":120}})"},
                              {"PulseTime1 0", R"({"PulseTime1":{"Set":0,"Remaining":0}})"},
                              {"Status 11", R"({"StatusSTS":{"UptimeSec":90061,"POWER":"ON","Wifi":{"AP":1}}})"}});
  EXPECT_EQ(must(only->prepare(20s)), 20s);
  EXPECT_TRUE(only->switch_on());
  const auto state = must(only->state());
  EXPECT_TRUE(state.on);
  EXPECT_EQ(state.uptime, 90'061s);
  EXPECT_TRUE(only->switch_off());
  EXPECT_TRUE(only->clear_timer());
  EXPECT_THAT(take_heard(), ElementsAre("Power1 0", "PowerOnState", "Status 11", "SetOption0 0", "PulseTime1 120",
                                        "Power1 1", "Status 11", "Power1 0", "PulseTime1 0"));
}

TEST_F(TasmotaRelayTest, NothingIsSetThatGovernsAnotherRelay) {
  const auto first = relay(1, {{"Power1 0", R"({"POWER1":"OFF"})"},
                               {"PowerOnState", R"({"PowerOnState":0})"},
                               {"PulseTime1 15", R"({"PulseTime1":{"Set":15,"Remaining":15}})"},
                               {"Status 11", R"({"StatusSTS":{"POWER1":"OFF","POWER2":"ON"}})"}});
  EXPECT_TRUE(first->prepare(1500ms));
  EXPECT_THAT(take_heard(), ElementsAre("Power1 0", "PowerOnState", "Status 11", "PulseTime1 15"));
}

TEST(TasmotaStatusTest, GivesTheRelayAskedFor) {
  const auto* two = R"({"StatusSTS":{"POWER1":"OFF","POWER2":"ON"}})";
  EXPECT_FALSE(must(parse_tasmota_status(two, 1)).relay.on);
  EXPECT_TRUE(must(parse_tasmota_status(two, 2)).relay.on);
  EXPECT_EQ(must(parse_tasmota_status(two, 2)).relay.uptime, std::nullopt);
  EXPECT_FALSE(parse_tasmota_status(two, 3));
  EXPECT_TRUE(must(parse_tasmota_status(R"({"StatusSTS":{"POWER1":"ON"}})", 1)).only_relay);
  for (const auto* other : {"", "[]", R"({"StatusSTS":7})", R"({"POWER":"ON"})", R"({"Command":"Unknown"})"}) {
    EXPECT_FALSE(parse_tasmota_status(other, 1)) << other;
  }
}

}  // namespace
}  // namespace pondwatch::test
