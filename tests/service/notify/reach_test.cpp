#include "service/notify/reach.hpp"

#include <gmock/gmock.h>

#include "tests/service/notify/fixtures.hpp"

namespace pondwatch::test {
namespace {

notify::Reach reach_with(const std::string& contact_keys, const std::string& webhook_key = "") {
  const TempFolder folder;
  folder.write("key", webhook_key);
  const auto config = "[[notify.contacts]]\nname = 'Ana'\n" + contact_keys;
  return notify::check_reach(must(notify_settings_from(config, folder / "farm.toml")));
}

TEST(MistakenContacts, AnNtfyTopicKeepsToNtfysRule) {
  const auto with_topic = [](const std::string& topic) {
    return reach_with(fmt::format("ntfy = 'http://127.0.0.1:9/{}'", topic));
  };
  for (const auto& topic : std::vector<std::string>{"a", "Pond_7-night", std::string(64, 'x'), "pond?auth=Qm.Vh"}) {
    EXPECT_TRUE(notify::refuse_mistaken(with_topic(topic))) << topic;
  }
  for (const auto& topic : std::vector<std::string>{"hunter2.alarms", "hunter2/night", "hunter2/", "hunter2%20b",
                                                    "hunter2,b", std::string(65, 'x'), "?auth=x", "docs"}) {
    const auto reach = with_topic(topic);
    EXPECT_TRUE(reach.nobody()) << topic;
    const auto refusal = notify::refuse_mistaken(reach);
    ASSERT_FALSE(refusal) << topic;
    EXPECT_THAT(refusal.error().message,
                testing::AllOf(testing::HasSubstr("topic"), testing::Not(testing::HasSubstr("hunter2"))));
  }
}

TEST(MistakenContacts, AWebhookKeyIsThePrefixAndBase64) {
  const std::string webhook = "webhook = 'http://127.0.0.1:9/any.path/at/all'\nsecret_file = 'key'";
  EXPECT_TRUE(notify::refuse_mistaken(reach_with(webhook, "whsec_c2lnbmluZyBrZXk=\r\n")));
  for (const auto* key : {"whsec_", "whsec_not base64"})
    EXPECT_FALSE(notify::refuse_mistaken(reach_with(webhook, key)));
  for (const auto* key : {"c2lnbmluZyBrZXk=", "plain words"}) {
    const auto reach = reach_with(webhook, key);
    EXPECT_FALSE(notify::refuse_mistaken(reach));
    EXPECT_FALSE(reach.nobody()) << "a receiver that takes the key as it stands still hears";
    EXPECT_THAT(notify::reach_warnings(reach), testing::ElementsAre(testing::HasSubstr("whsec_")));
  }
}

}  // namespace
}  // namespace pondwatch::test
