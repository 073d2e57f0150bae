// On a real broker, with the loop's time passed in.
#include "service/daemon/broker_link.hpp"

#include <gmock/gmock.h>

#include "tests/support/broker.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

class PushedOff : public testing::Test {
 protected:
  PushedOff() {
    link_.start();
    look_at(0s);
  }

  std::optional<std::string> look_at(Millis real) {
    EXPECT_TRUE(link_.client().wait_ready(patience));
    link_.observe(real, 0);
    return link_.problem(real);
  }

  // The loop sees only working connections, as each is back before it looks.
  std::optional<std::string> push_off_at(Millis real) {
    const auto lost = link_.client().connections_lost();
    run({"mosquitto_pub", "-h", "127.0.0.1", "-p", std::to_string(broker_.port()), "-i", "pondwatch-farm-daemon", "-t",
         "a", "-m", "b"});
    EXPECT_TRUE(wait_until([&] { return link_.client().connections_lost() > lost; }));
    return look_at(real);
  }

  TempFolder folder_;
  Broker broker_;
  Recorder idle_{broker_, {}};  // Lets the link connect quickly.
  Inbox inbox_{folder_ / "journal"};
  BrokerLink link_{must(load_config(write_config(folder_, {.mqtt_url = broker_.url()}))), inbox_, Clock()};
};

TEST_F(PushedOff, AgainAndAgainIsAProblemUntilAConnectionLasts) {
  for (const auto real : {10s, 30s, 50s, 65s}) EXPECT_EQ(push_off_at(real), std::nullopt);
  EXPECT_THAT(push_off_at(71s), testing::Optional(testing::HasSubstr("client id")));
  EXPECT_TRUE(look_at(130s));
  EXPECT_EQ(look_at(131s), std::nullopt);
}

TEST_F(PushedOff, NowAndThenIsNone) {
  for (const auto real : {10s, 50s, 90s, 160s, 200s}) EXPECT_EQ(push_off_at(real), std::nullopt);
}

}  // namespace
}  // namespace pondwatch::test
