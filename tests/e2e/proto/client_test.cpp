#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "proto/mqtt/request.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// What one client under test hears.
class Inbox {
 public:
  MqttOptions options(std::vector<std::string> filters) {
    MqttOptions result{.subscriptions = std::move(filters), .quiet = true};
    result.on_message = [this](std::string_view /*topic*/, std::string_view payload, bool retained) {
      const std::lock_guard lock(mutex_);
      payloads_.push_back(std::string(payload) + (retained ? " (retained)" : ""));
    };
    result.on_subscribed = [this] { ++connections; };
    return result;
  }

  std::vector<std::string> first(std::size_t count) {
    const auto enough = [&] {
      const std::lock_guard lock(mutex_);
      return payloads_.size() >= count;
    };
    wait_until(enough);
    const std::lock_guard lock(mutex_);
    return payloads_;
  }

  std::atomic<int> connections = 0;

 private:
  std::mutex mutex_;
  std::vector<std::string> payloads_;
};

TEST(MqttClient, DeliversABurstInOrderAndConfirmsEachMessage) {
  const Broker broker;
  const Recorder recorder(broker);
  std::atomic<int> confirmed = 0;
  MqttClient client(broker.settings(), {});
  ASSERT_TRUE(client.wait_ready(patience));
  constexpr int count = 3000;
  for (int i = 0; i < count; ++i) {
    ASSERT_TRUE(client.publish({"a/b", std::to_string(i)}, [&](bool ok) { confirmed += ok ? 1 : 0; }));
  }
  ASSERT_TRUE(client.flush(patience));
  EXPECT_EQ(confirmed, count);
  ASSERT_TRUE(recorder.wait_for_count("a/b", count));
  const auto heard = recorder.messages();
  for (int i = 0; i < count; ++i) ASSERT_EQ(heard[i].payload, std::to_string(i));
  EXPECT_FALSE(client.publish({"a/+", "a broker would hang up on this"}));
}

TEST(MqttClient, ConnectsLateAndIsNeverDeafAfterTheBrokerForgetsIt) {
  Broker broker;
  broker.stop();
  Inbox inbox;
  auto options = inbox.options({"a/#"});
  options.client_id = "daemon";
  options.persistent_session = true;
  MqttClient client(broker.settings(), options);
  ASSERT_TRUE(wait_until([&] { return !client.problem().empty(); }));
  EXPECT_THAT(client.problem(), HasSubstr("broker is running"));
  EXPECT_FALSE(client.publish({"a/b", "stale"}));

  for (int round = 1; round <= 3; ++round) {
    broker.restart();
    ASSERT_TRUE(wait_until([&] { return inbox.connections == round; }));
    EXPECT_EQ(client.problem(), "");
    ASSERT_TRUE(client.publish({"a/b", std::to_string(round)}));
    EXPECT_EQ(inbox.first(round).back(), std::to_string(round));
    broker.kill();
  }
}

TEST(MqttClient, SettlesEveryAcceptedMessageOnceWhenTheBrokerIsKilled) {
  Broker broker;
  std::atomic<int> settled = 0;
  int accepted = 0;
  MqttClient client(broker.settings(), {.quiet = true});
  for (int round = 0; round < 3; ++round) {
    ASSERT_TRUE(client.wait_ready(patience));
    for (int i = 0; i < 3000; ++i) accepted += client.publish({"a", "x"}, [&](bool) { ++settled; }) ? 1 : 0;
    broker.kill();
    ASSERT_TRUE(wait_until([&] { return !client.ready(); }));
    ASSERT_TRUE(client.flush(patience));
    EXPECT_EQ(settled, accepted);
    broker.restart();
  }
}

TEST(MqttClient, APersistentSessionGetsWhatItMissedExceptTheExpired) {
  const Broker broker;
  Recorder sender(broker, {});
  Inbox inbox;
  auto options = inbox.options({"a"});
  options.client_id = "daemon";
  options.persistent_session = true;
  ASSERT_TRUE(MqttClient(broker.settings(), options).wait_ready(patience));

  sender.publish("a", "kept");
  ASSERT_TRUE(sender.client().publish({"a", "expired", false, 1s}));
  sender.publish("a", "kept too");
  // The broker's clock counts whole seconds, so the witness has to last one more than the message.
  ASSERT_TRUE(sender.client().publish({"witness", "still there", true, 2s}));
  ASSERT_TRUE(sender.client().flush(patience));
  ASSERT_TRUE(wait_until([&] {
    Recorder newcomer(broker, {"witness"});
    newcomer.publish("witness", "gone");
    return newcomer.wait_for("witness").value().payload == "gone";
  }));
  const MqttClient client(broker.settings(), options);
  EXPECT_THAT(inbox.first(2), ElementsAre("kept", "kept too"));
}

TEST(MqttClient, MarksRetainedMessagesAsAsked) {
  const Broker broker;
  Recorder sender(broker, {});
  sender.publish("a", "old", true);
  Inbox daemon;
  Inbox feeder;
  auto as_published = feeder.options({"a"});
  as_published.retain_as_published = true;
  const MqttClient one(broker.settings(), daemon.options({"a"}));
  const MqttClient two(broker.settings(), as_published);
  ASSERT_TRUE(one.wait_ready(patience) && two.wait_ready(patience));
  sender.publish("a", "live", true);
  EXPECT_THAT(daemon.first(2), ElementsAre("old (retained)", "live"));
  EXPECT_THAT(feeder.first(2), ElementsAre("old (retained)", "live (retained)"));
}

TEST(MqttClient, SkipsOversizedPacketsAndSurvivesAThrowingHandler) {
  const Broker broker;
  Recorder sender(broker, {});
  Inbox inbox;
  auto options = inbox.options({"a"});
  options.max_packet_bytes = 1000;
  options.on_message = [keep = options.on_message](std::string_view topic, std::string_view payload, bool retained) {
    if (payload == "bad") throw std::runtime_error("thrown by the test");
    keep(topic, payload, retained);
  };
  const MqttClient client(broker.settings(), options);
  ASSERT_TRUE(client.wait_ready(patience));
  for (const auto& payload : {std::string(5000, 'x'), std::string("bad"), std::string(), std::string("good")})
    sender.publish("a", payload);
  EXPECT_THAT(inbox.first(2), ElementsAre("", "good"));
  EXPECT_TRUE(wait_until([&] { return inbox.connections == 1; }));  // It is counted a moment after it is ready.
}

TEST(MqttClient, ChangesSubscriptionsWithoutReplayingTheOthers) {
  const Broker broker;
  Recorder sender(broker, {});
  sender.publish("kept", "kept", true);
  sender.publish("new", "new", true);
  Inbox inbox;
  MqttClient client(broker.settings(), inbox.options({"kept", "old"}));
  inbox.first(1);
  client.subscribe({"kept", "new"});
  inbox.first(2);
  ASSERT_TRUE(client.publish({"old", "old"}) && client.publish({"new", "last"}));
  EXPECT_THAT(inbox.first(3), ElementsAre("kept (retained)", "new (retained)", "last"));
}

TEST(MqttClient, EndsWhatAnEarlierConfigSubscribedTo) {
  const Broker broker;
  const Recorder idle(broker, {});  // Lets the others connect quickly.
  Inbox inbox;
  auto options = inbox.options({"+/b"});
  options.client_id = "daemon";
  options.persistent_session = true;
  must(MqttClient(broker.settings(), options).connected());
  options.former_subscriptions = std::exchange(options.subscriptions, {"a/#"});
  MqttClient client(broker.settings(), options);
  must(client.connected());
  ASSERT_TRUE(client.publish({"a/b", "once"}) && client.publish({"a/c", "last"}));
  EXPECT_THAT(inbox.first(2), ElementsAre("once", "last"));
}

TEST(MqttClient, LeavesItsWillOnACleanStop) {
  const Broker broker;
  ASSERT_TRUE(MqttClient(broker.settings(), {.will = MqttMessage{"status", "offline", true}}).wait_ready(patience));
  const auto stored = must(mqtt_request(broker.settings(), {.reply_filter = "status", .timeout = patience}));
  EXPECT_EQ(stored, (MqttMessage{"status", "offline", true}));
}

TEST(MqttClient, ComesBackAfterAnotherClientTakesItsId) {
  const Broker broker;
  const Recorder recorder(broker);
  Inbox inbox;
  auto options = inbox.options({"a"});
  options.client_id = "same";
  options.will = MqttMessage{"status", "offline"};
  const MqttClient client(broker.settings(), options);
  ASSERT_TRUE(client.wait_ready(patience));
  run({"mosquitto_pub", "-h", "127.0.0.1", "-p", std::to_string(broker.port()), "-i", "same", "-t", "b", "-m", "x"});
  EXPECT_TRUE(wait_until([&] { return inbox.connections >= 2; }));
  EXPECT_TRUE(recorder.wait_for("status", "offline"));
}

TEST(MqttRequest, ReturnsTheMatchingReplyOrNoneOrWhyNot) {
  Broker broker;
  const Recorder idle(broker, {});  // Lets the others connect quickly.
  std::optional<MqttClient> daemon;
  MqttOptions options{.subscriptions = {"ask"}, .quiet = true};
  options.on_message = [&](std::string_view /*topic*/, std::string_view payload, bool /*retained*/) {
    daemon->publish({"answer", "for someone else"});
    daemon->publish({"answer", std::string(payload)});
  };
  daemon.emplace(broker.settings(), options, false).start();
  ASSERT_TRUE(daemon->wait_ready(patience));

  MqttRequest request{MqttRole::person, MqttMessage{"ask", "r-1"}, "answer",
                      [](std::string_view text) { return text == "r-1"; }, patience};
  EXPECT_EQ(must(mqtt_request(broker.settings(), request)), (MqttMessage{"answer", "r-1"}));
  EXPECT_EQ(must(mqtt_request(broker.settings(), {.reply_filter = "silence", .timeout = 50ms})), std::nullopt);
  broker.stop();
  EXPECT_THAT(mqtt_request(broker.settings(), request).error().message, HasSubstr("cannot connect"));
}

TEST(ChildProcess, ReportsOutputAndHowItEnded) {
  const auto finished = run({"sh", "-c", "echo $WORD; echo trouble >&2; exit 3"}, {{"WORD", "hello"}});
  EXPECT_EQ(finished.code, 3);
  EXPECT_EQ(finished.out, "hello\n");
  EXPECT_EQ(finished.err, "trouble\n");
  EXPECT_FALSE(ChildProcess::start({{"/no/such/program"}}));

  std::optional<Process> sleeper;
  Path starter;
  std::thread([&] {
    starter = std::filesystem::canonical("/proc/thread-self");
    sleeper.emplace(Arguments{"sleep", "100"});
  }).join();
  ASSERT_TRUE(wait_until([&] { return !std::filesystem::exists(starter); }));
  EXPECT_EQ(sleeper->stop(), 128 + SIGTERM) << "it has to outlive the thread that started it";
}

}  // namespace
}  // namespace pondwatch::test
