#include <gmock/gmock.h>

#include "tests/e2e/setup/site.hpp"

namespace pondwatch::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* plain_daemon_id = "pondwatch-north-daemon";

class ClientIds : public ::testing::Test {
 protected:
  ClientIds() {
    site_.create("north");
    site_.append("pondwatch.toml", "[[feeders]]\npond = \"p1\"\ngrams_per_second = 100\noutput = \"simulated\"\n");
    site_.start();
  }

  [[nodiscard]] Arguments command(Arguments arguments) const {
    arguments.insert(arguments.end(), {"--config", site_.config()});
    return pondwatch_command(arguments);
  }

  // With a clean session, which also discards any queue under that id.
  void connect_sensor_as(const std::string& client_id) const {
    ASSERT_EQ(run(site_.client("mosquitto_pub", "sensor", {"-i", client_id, "-t", "tele/a/LWT", "-m", "on"})).code, 0);
  }

  void send_oxygen(std::string_view value) const {
    ASSERT_TRUE(site_.publish("sensor", "pondwatch/north/p1/telemetry", fmt::format(R"({{"do_mg_l":{}}})", value)));
  }

  [[nodiscard]] bool stores(std::string_view value) const {
    return wait_until([&] { return run(command({"export", "readings"})).out.find(value) != std::string::npos; });
  }

  BrokerSite site_;
};

TEST_F(ClientIds, ASensorCannotPushAServiceOffOrEmptyItsQueue) {
  {
    const Process daemon(command({"serve"}));
    const Process feeder(command({"feeder"}));
    ASSERT_TRUE(feeder.wait_for_output("Waiting for feed commands"));
    const Process viewer(site_.listener("viewer"));
    ASSERT_TRUE(viewer.wait_for_output(R"({"online":true})"));
    for (const auto* id : {plain_daemon_id, "pondwatch-north-daemon-", "daemon", "pondwatch-north-feeder-p1"}) {
      connect_sensor_as(id);
    }
    send_oxygen("2.0");
    EXPECT_TRUE(viewer.wait_for_output("p1/alert "));
    EXPECT_THAT(site_.broker->err(), Not(HasSubstr("already connected")));
    EXPECT_EQ(daemon.stop(), 0);
    const auto secret = site_.password("daemon.client-id");
    EXPECT_THAT(site_.broker->err(), HasSubstr(fmt::format("{}-{}", plain_daemon_id, secret)));
    EXPECT_THAT(daemon.err() + viewer.out(), Not(HasSubstr(secret)));
  }
  send_oxygen("6.125");
  connect_sensor_as(plain_daemon_id);
  const Process daemon(command({"serve"}));
  EXPECT_TRUE(stores("6.125"));
}

TEST_F(ClientIds, DevicesAndCommandsCanStillShareAnAccount) {
  const Process daemon(command({"serve"}));
  const Process one(site_.listener("sensor"));
  const Process other(site_.listener("sensor"));
  for (const auto* device : {&one, &other}) ASSERT_TRUE(device->wait_for_output(R"({"online":true})"));
  const auto record = command({"record", "reading", "--pond", "p1", "--value", "do_mg_l=6"});
  const Process first(record);
  const Process second(record);
  EXPECT_EQ(first.wait(), 0);
  EXPECT_EQ(second.wait(), 0);
  EXPECT_THAT(site_.broker->err(), Not(HasSubstr("already connected")));
}

TEST_F(ClientIds, AnOlderFarmIsToldToRefreshAndThenKeepsWhatWasQueued) {
  for (const auto* file : {"daemon.client-id", "feeder.client-id"}) {
    ASSERT_TRUE(std::filesystem::remove(site_.folder / "accounts" / file));
  }
  EXPECT_THAT(run(command({"check"})).err, HasSubstr("init --refresh"));
  const Process viewer(site_.listener("viewer"));
  {
    const Process older(command({"serve"}));
    ASSERT_TRUE(viewer.wait_for_output(R"({"online":true})"));
    EXPECT_THAT(site_.broker->err(), HasSubstr(fmt::format("as {} (", plain_daemon_id)));
    EXPECT_EQ(older.stop(), 0);
  }
  send_oxygen("6.125");

  EXPECT_THAT(site_.init({"--refresh"}).out, HasSubstr("restart the daemon"));
  EXPECT_THAT(run(command({"check"})).err, Not(HasSubstr("client id")));
  const Process daemon(command({"serve"}));
  EXPECT_TRUE(stores("6.125"));
  ASSERT_EQ(run(command({"record", "reading", "--pond", "p1", "--value", "do_mg_l=6"})).code, 0);

  // The former session is gone, and so queues nothing more: who resumes it hears only what is retained.
  send_oxygen("6.375");
  const auto heir = run(site_.client("mosquitto_sub", "daemon",
                                     {"-c", "-i", plain_daemon_id, "-t", "pondwatch/north/status", "-C", "1"}));
  EXPECT_THAT(heir.out, HasSubstr("online"));

  const auto secret = site_.password("daemon.client-id");
  EXPECT_THAT(site_.init({"--refresh"}).out, Not(HasSubstr("restart the daemon")));
  EXPECT_EQ(site_.init({"--force"}).code, 0);
  EXPECT_EQ(site_.password("daemon.client-id"), secret);
}

}  // namespace
}  // namespace pondwatch::test
