#include "proto/mqtt/outbox.hpp"

#include <gmock/gmock.h>

namespace pondwatch::test {
namespace {

class OutboxAndBroker : public testing::Test {
 protected:
  // The payloads that the broker is given now.
  std::vector<std::string> send(Outbox& outbox, Time now = {}) {
    std::vector<std::string> sent;
    outbox.settle();
    outbox.send(
        [&](const MqttMessage& message, MqttClient::Delivered delivered) {
          sent.push_back(message.payload);
          answer_[message.payload] = std::move(delivered);
          return true;
        },
        now);
    return sent;
  }

  std::map<std::string, MqttClient::Delivered> answer_;
};

TEST_F(OutboxAndBroker, SendsAgainUntilConfirmedExpiredOrRefusedTooOften) {
  Outbox outbox({.attempts = 2});
  for (const auto* payload : {"confirmed", "refused"}) outbox.add(outbox.prepare("t", payload));
  outbox.add(outbox.prepare("t", "meal", Time{15min}));
  EXPECT_THAT(send(outbox), testing::ElementsAre("confirmed", "refused", "meal"));
  for (const auto& [payload, answer] : answer_) answer(payload == "confirmed");
  EXPECT_THAT(send(outbox, Time{15min}), testing::ElementsAre("refused"));
  answer_["refused"](false);
  EXPECT_THAT(outbox.settle(), testing::ElementsAre(3, 2));
  EXPECT_EQ(outbox.size(), 0U);
}

TEST_F(OutboxAndBroker, KeepsItsWindowAndReplacesOnlyWhatHasNotBeenSent) {
  Outbox outbox({.unconfirmed = 1});
  outbox.add(outbox.prepare("t", "a1"), "a");
  outbox.add(outbox.prepare("t", "b1"), "b");
  EXPECT_THAT(send(outbox), testing::ElementsAre("a1"));
  outbox.add(outbox.prepare("t", "a2"), "a");
  outbox.add(outbox.prepare("t", "b2"), "b");
  EXPECT_THAT(send(outbox), testing::IsEmpty());
  answer_["a1"](true);
  EXPECT_THAT(send(outbox), testing::ElementsAre("b2"));
  answer_["b2"](true);
  EXPECT_THAT(send(outbox), testing::ElementsAre("a2"));
}

}  // namespace
}  // namespace pondwatch::test
