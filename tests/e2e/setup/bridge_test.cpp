// The shipped bridge settings on three brokers, with only the addresses, secrets, paths and retry time changed.
#include <gmock/gmock.h>

#include "tests/e2e/setup/site.hpp"

namespace pondwatch::test {
namespace {

void run_tool(const Arguments& command) {
  if (const auto done = run(command); done.code != 0) throw std::runtime_error(done.err);
}

class Bridge : public ::testing::Test {
 protected:
  void SetUp() override {
    const auto& folder = centre_.folder;
    run_tool({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
              "/CN=centre", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", folder / "server.key", "-out",
              certificate_});
    std::string passwords;
    for (const std::string account : {"north", "south", "office"}) {
      folder.write("accounts/" + account, account + "-secret");
      passwords += fmt::format("{0}:{0}-secret\n", account);
    }
    run_tool({"mosquitto_passwd", "-U", folder.write("passwords", passwords)});
    folder.write("centre.acl", contents("deploy/mosquitto/centre.acl"));
    auto settings = edited(contents("deploy/mosquitto/centre.conf"), "/etc/mosquitto/centre", folder.path().string());
    settings = edited(settings, "listener 8883", fmt::format("listener {} 127.0.0.1", centre_.port));
    folder.write("mosquitto/mosquitto.conf",
                 settings + fmt::format("user root\npersistence_location {}/\n", folder.path().string()));
    centre_.client_options.insert(centre_.client_options.end(), {"--cafile", certificate_});
    centre_.start();
  }

  void join(BrokerSite& site, const std::string& farm, const std::string& more = "") const {
    site.create(farm);
    auto bridge = edited(contents("deploy/mosquitto/bridge.conf"), "FARM_ID", farm);
    bridge = edited(bridge, "CENTRE_ADDRESS", fmt::format("127.0.0.1:{}", centre_.port));
    bridge = edited(edited(bridge, "LOCAL_SECRET", "5c0e19a2"), "REMOTE_SECRET", "7b41d6f3");
    bridge = edited(bridge, "FARM_PASSWORD", centre_.password(farm));
    bridge = edited(bridge, "/etc/pondwatch/mosquitto/centre-ca.crt", certificate_);
    site.append("mosquitto/mosquitto.conf", edited(bridge, "restart_timeout 10", "restart_timeout 1") + more);
    site.start();
  }

  // Its session outlives the centre's restart.
  [[nodiscard]] Arguments office() const {
    return centre_.client("mosquitto_sub", "office", {"-v", "-t", "#", "-c", "-i", "office"});
  }

  BrokerSite centre_;
  std::string certificate_ = centre_.folder / "server.crt";
  BrokerSite north_;
  BrokerSite south_;
};

TEST_F(Bridge, ForwardsEachFarmAndCatchesUpAfterAnOutage) {
  join(north_, "north");
  join(south_, "south");
  {
    const Process before(office());
    for (const auto& [site, farm] : {std::pair{&north_, "north"}, std::pair{&south_, "south"}}) {
      ASSERT_TRUE(before.wait_for_output(fmt::format("pondwatch-link/{} 1", farm)));
      const Process daemon(pondwatch_command({"serve", "--config", site->config()}));
      ASSERT_TRUE(before.wait_for_output(fmt::format(R"(pondwatch/{}/status {{"online":true}})", farm)));
      ASSERT_TRUE(site->publish("sensor", fmt::format("pondwatch/{}/p1/telemetry", farm), R"({"do_mg_l":2.0})"));
      ASSERT_TRUE(site->publish("daemon", fmt::format("pondwatch/{}/p2/state", farm), "early", true));
      ASSERT_TRUE(before.wait_for_output(fmt::format("pondwatch/{}/p1/alert {{", farm)));
      ASSERT_TRUE(before.wait_for_output(fmt::format("pondwatch/{}/p2/state early", farm)));
    }
  }

  centre_.broker->stop();
  for (int i = 0; i < 6; ++i) {
    if (i == 3) {
      north_.broker->stop();
      north_.start();
    }
    ASSERT_TRUE(north_.publish("daemon", "pondwatch/north/p2/alert", fmt::format("missed-{}", i)));
    ASSERT_TRUE(north_.publish("daemon", "pondwatch/north/p2/state", fmt::format("state-{}", i), true));
  }
  ASSERT_TRUE(south_.publish("daemon", "pondwatch/south/p2/alert", "missed-too"));
  centre_.start();

  const Process after(office());
  ASSERT_TRUE(after.wait_for_output("north/p2/alert missed-5"));
  EXPECT_THAT(after.out(), ::testing::ContainsRegex("missed-0.*missed-1.*missed-2.*missed-3.*missed-4.*missed-5"));
  EXPECT_TRUE(after.wait_for_output("north/p2/state state-5"));
  EXPECT_TRUE(after.wait_for_output("south/p2/alert missed-too"));
  south_.broker->kill();
  const Process latecomer(centre_.listener("office"));
  EXPECT_TRUE(latecomer.wait_for_output("north/p2/state state-5"));
  EXPECT_TRUE(latecomer.wait_for_output("pondwatch-link/south 0"));
}

TEST_F(Bridge, NoFeedCommandCrossesEvenWithACarelessBridge) {
  join(north_, "north");
  join(south_, "south", "topic pondwatch/+/+/feed both 1\n");
  const Process centre(office());
  ASSERT_TRUE(centre.wait_for_output("pondwatch-link/north 1"));
  ASSERT_TRUE(centre.wait_for_output("pondwatch-link/south 1"));
  ASSERT_TRUE(south_.publish("daemon", "pondwatch/south/status", "listening", true));
  const Process south(south_.listener("viewer"));
  ASSERT_TRUE(south.wait_for_output("listening"));

  for (const auto* account : {"north", "south", "office"}) {
    EXPECT_FALSE(centre_.publish(account, "pondwatch/south/p1/feed", "foreign-meal")) << account;
  }
  EXPECT_FALSE(centre_.publish("north", "pondwatch/south/p1/state", "foreign-state"));
  // Each alert follows a meal along the same connection, so by its arrival the meal would have come too.
  for (const auto& [site, farm] : {std::pair{&north_, "north"}, std::pair{&south_, "south"}}) {
    ASSERT_TRUE(site->publish("daemon", fmt::format("pondwatch/{}/p1/feed", farm), fmt::format("{}-meal", farm)));
    ASSERT_TRUE(site->publish("daemon", fmt::format("pondwatch/{}/p1/alert", farm), "after"));
    ASSERT_TRUE(centre.wait_for_output(fmt::format("{}/p1/alert after", farm)));
  }
  ASSERT_TRUE(south.wait_for_output("south/p1/alert after"));
  EXPECT_THAT(centre.out(), ::testing::Not(::testing::HasSubstr("-meal")));
  EXPECT_THAT(south.out(), ::testing::HasSubstr("south-meal"));
  EXPECT_THAT(south.out(), ::testing::Not(::testing::ContainsRegex("foreign|north")));
}

}  // namespace
}  // namespace pondwatch::test
