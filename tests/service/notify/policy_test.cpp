#include "service/farm/notices/policy.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "service/notify/notice_file.hpp"
#include "tests/service/notify/fixtures.hpp"

namespace pondwatch::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// The policy on a clock of its own, with contacts who get whatever is sent unless they are `down_`.
class NotifyPolicy : public ::testing::Test {
 protected:
  NotifyPolicy() {
    settings_.contacts = {{.name = "watch", .step = 1}, {.name = "owner", .step = 2}};
    policy_.configure(settings_, {}, now_);
  }

  void change(const std::string& pond, Level level, std::optional<std::string> by = {},
              std::optional<Millis> shelve = {}) {
    auto alert = oxygen_alert(pond, level, now_.wall);
    alert.acknowledged_by = std::move(by);
    if (shelve) alert.shelved_until = now_.wall + *shelve;
    open_[pond] = alert;
    if (level == Level::none) open_.erase(pond);
    policy_.update(alert, now_);
  }

  // The messages of this span, such as "watch: alarm p1, alarm p2".
  std::vector<std::string> pass(Millis span) {
    std::vector<std::string> messages;
    for (const auto end = now_.steady + span; now_.steady < end;) {
      now_ = now_ + (span > 2h ? 30s : 5s);
      policy_.tick(now_);
      for (const auto& contact : settings_.contacts) {
        const auto batch = policy_.next(contact, now_);
        if (batch && down_.contains(contact.name)) {
          policy_.failed(contact, {"no answer"}, now_);
        } else if (batch) {
          messages.push_back(describe(contact, last_ = *batch));
          policy_.delivered(contact, *batch, now_);
        }
      }
    }
    return messages;
  }

  static std::string describe(const Contact& contact, const notify::Batch& batch) {
    auto text = contact.name + (batch.late ? " (late):" : ":");
    for (const auto& notice : batch.notices) {
      text += fmt::format("{} {} {}", text.ends_with(':') ? "" : ",",
                          notify::reason_names.at(static_cast<std::size_t>(notice.reason)), notice.alert.pond);
    }
    return text;
  }

  // Through the real outbox, with the wall clock moved by `away` and the steady one starting over.
  void restart(Millis away) {
    notify::NoticeFile before(folder_ / "outbox.db");
    before.load(now_);
    ASSERT_TRUE(before.save(policy_.memory(), now_));
    now_ = {now_.wall + away, 0ms};
    policy_ = notify::Policy(notify::NoticeFile(folder_ / "outbox.db").load(now_));
    std::vector<Alert> open;
    for (const auto& entry : open_) open.push_back(entry.second);
    policy_.configure(settings_, open, now_);
  }

  TempFolder folder_;
  NotifySettings settings_;
  notify::Policy policy_;
  Now now_{night};
  std::map<std::string, Alert> open_;
  std::set<std::string> down_;
  notify::Batch last_;
};

TEST_F(NotifyPolicy, LightWakesNobodyAndMediumIsSaidOnce) {
  change("p1", Level::light);
  change("p2", Level::light);
  change("p2", Level::none);
  EXPECT_THAT(pass(1h), IsEmpty());
  change("p1", Level::medium);
  EXPECT_THAT(pass(1h), ElementsAre("watch: alarm p1"));
  change("p1", Level::light);
  change("p1", Level::medium);
  EXPECT_THAT(pass(1h), IsEmpty());
  EXPECT_THAT(policy_.siren_ponds(), IsEmpty());
  change("p1", Level::none);
  EXPECT_THAT(pass(1h), ElementsAre("watch: recovered p1"));
}

TEST_F(NotifyPolicy, SevereRepeatsThenEscalatesUntilAcknowledged) {
  change("p1", Level::severe);
  EXPECT_THAT(policy_.siren_ponds(), ElementsAre("p1"));
  EXPECT_THAT(pass(14min), ElementsAre("watch: alarm p1", "watch: reminder p1", "watch: reminder p1"));
  EXPECT_THAT(pass(2min), ElementsAre("owner: alarm p1", "watch: reminder p1"));
  change("p1", Level::severe, "ana");
  EXPECT_THAT(policy_.siren_ponds(), IsEmpty());
  EXPECT_THAT(pass(1h), ElementsAre("watch: acknowledged p1", "owner: acknowledged p1"));
}

TEST_F(NotifyPolicy, SimultaneousAlertsShareMessagesWorstFirst) {
  change("p1", Level::medium);
  change("p2", Level::severe);
  EXPECT_THAT(pass(2min), ElementsAre("watch: alarm p2, alarm p1"));
  change("p3", Level::severe);
  EXPECT_THAT(pass(7min), ElementsAre("watch: alarm p3", "watch: reminder p2, reminder p3"));
}

TEST_F(NotifyPolicy, AnAcknowledgementSurvivesARestartButNotAWorseLevel) {
  change("p1", Level::medium);
  pass(1min);
  change("p1", Level::medium, "ana");
  restart(1min);
  EXPECT_THAT(pass(1h), IsEmpty());
  change("p1", Level::severe);
  EXPECT_THAT(pass(1min), ElementsAre("watch: alarm p1"));
}

TEST_F(NotifyPolicy, ShelvingSilencesForAWhileThenAsksAgain) {
  change("p1", Level::severe);
  pass(1min);
  change("p1", Level::severe, {}, 1h);
  EXPECT_THAT(pass(59min), ElementsAre("watch: acknowledged p1"));
  EXPECT_THAT(policy_.siren_ponds(), IsEmpty());
  EXPECT_THAT(pass(2min), ElementsAre("watch: alarm p1"));
  EXPECT_THAT(policy_.siren_ponds(), ElementsAre("p1"));
}

TEST_F(NotifyPolicy, ARestartNeitherRepeatsOldNewsNorResetsEscalation) {
  change("p1", Level::medium);
  change("p2", Level::severe);
  pass(12min);
  restart(1min);
  EXPECT_THAT(pass(3min), ElementsAre("owner: alarm p2", "watch: reminder p2"));
  restart(-24h * 365 * 56);
  EXPECT_THAT(pass(6min), ElementsAre("watch: reminder p2", "owner: reminder p2")) << "a box that boots in 1970";
}

TEST_F(NotifyPolicy, AContactOutOfReachIsPassedOverAndReported) {
  down_ = {"watch"};
  change("p1", Level::medium);
  EXPECT_THAT(pass(2min), ElementsAre("owner: alarm p1"));
  EXPECT_THAT(policy_.unreachable(now_), IsEmpty());
  pass(10min);
  EXPECT_THAT(policy_.unreachable(now_), ElementsAre(::testing::Pair("watch", "no answer")));
  down_.clear();
  EXPECT_THAT(pass(3min), ElementsAre("watch (late): alarm p1"));
  EXPECT_THAT(policy_.unreachable(now_), IsEmpty());
}

TEST_F(NotifyPolicy, ADayOfflineEndsInOneLateMessageThatHidesNothing) {
  down_ = {"watch", "owner"};
  change("p1", Level::severe);
  pass(12h);
  change("p1", Level::light);
  change("p1", Level::none);
  change("p2", Level::severe);
  restart(1min);
  pass(12h);
  down_.clear();
  EXPECT_THAT(pass(2min), ::testing::UnorderedElementsAre("watch (late): alarm p2, recovered p1",
                                                          "owner (late): alarm p2, recovered p1"));
  EXPECT_EQ(last_.notices.back().missed, "Pond p1: oxygen is severe.");
}

TEST_F(NotifyPolicy, NewsThatArrivesDuringADeliveryIsNotLost) {
  change("p1", Level::medium);
  now_ = now_ + 5s;
  const auto batch = policy_.next(settings_.contacts[0], now_).value();
  change("p1", Level::severe);
  policy_.delivered(settings_.contacts[0], batch, now_);
  EXPECT_THAT(pass(1min), ElementsAre("watch: alarm p1"));
  EXPECT_EQ(last_.notices[0].alert.level, Level::severe);
}

TEST_F(NotifyPolicy, AContactAddedDuringAnAlarmHearsOfIt) {
  change("p1", Level::medium);
  pass(1min);
  settings_.contacts = {{.name = "new"}};
  policy_.configure(settings_, {open_["p1"]}, now_);
  EXPECT_THAT(pass(1min), ElementsAre("new: alarm p1"));
}

TEST_F(NotifyPolicy, ABadDayStaysWithinTheDailyLimitAndNewEmergenciesGoAtOnce) {
  settings_.contacts = {{.name = "watch", .daily_limit = 250}};
  policy_.configure(settings_, {}, now_);
  change("stuck", Level::severe);
  std::mt19937 random(5);
  std::size_t sent = 0;
  for (int round = 0; round < 24 * 20; ++round) {
    const auto pond = std::to_string(random() % 40);
    change(pond, open_.contains(pond) ? Level::none : Level::medium);
    if (round % 20 == 0) change("new" + std::to_string(round), Level::severe);
    const auto first = pass(5s);
    if (round % 20 == 0) {
      ASSERT_THAT(first, ElementsAre(::testing::HasSubstr("alarm new" + std::to_string(round))));
    }
    sent += first.size() + pass(175s).size();
  }
  EXPECT_LE(sent, 250U);
  EXPECT_GT(sent, 150U);
}

TEST(NotifyOutbox, KeepsADamagedFileAsideAndStartsAgain) {
  const TempFolder folder;
  const std::string rubbish(5000, 'x');
  notify::NoticeFile outbox(folder.write("outbox.db", rubbish));
  EXPECT_EQ(outbox.load({night}), notify::Memory{});
  const notify::Memory memory{.mailboxes = {{"watch", {{1s, 2s}}}}};
  EXPECT_TRUE(outbox.save(memory, Now{night} + 1min));
  EXPECT_EQ(contents(folder / "outbox.db.damaged"), rubbish);
  EXPECT_EQ(notify::NoticeFile(folder / "outbox.db").load(Now{night} + 1min), memory);
}

TEST(NotifyOutbox, LeavesANewerVersionsFileUntouched) {
  const TempFolder folder;
  const notify::Memory memory{.mailboxes = {{"watch", {}}}};
  ASSERT_TRUE(notify::NoticeFile(folder / "outbox.db").save(memory, {night}));
  sqlite::Database(folder / "outbox.db", sqlite::Database::Mode::write).execute("PRAGMA user_version = 99");
  const auto before = contents(folder / "outbox.db");
  notify::NoticeFile outbox(folder / "outbox.db");
  EXPECT_EQ(outbox.load({night}), notify::Memory{});
  EXPECT_FALSE(outbox.save(memory, Now{night} + 1h));
  EXPECT_EQ(contents(folder / "outbox.db"), before);
}

TEST(NotifySettings, NumberTheStepsAndShareAServersLimit) {
  const auto settings = must(notify_settings_from(R"(
    notify.contacts = [{name = 'a', ntfy = 'https://ntfy.sh/a'}, {name = 'b', ntfy = 'https://ntfy.sh/b', step = 5},
                       {name = 'log', webhook = 'http://[::1]:8080?x=1', secret_file = 's', step = 1}])"));
  EXPECT_THAT(settings.contacts,
              ElementsAre(::testing::Field(&Contact::daily_limit, 125), ::testing::Field(&Contact::step, 2),
                          ::testing::Field(&Contact::address, WebAddress{"http://[::1]:8080", "/?x=1"})));
  for (const std::string keys :
       {"", "ntfy = 'https://ntfy.sh'", "ntfy = 'https://me:hunter2@host/a'", "ntfy = 'https://host/hunter2 b'",
        "webhook = 'https://host/a'", "ntfy = 'ftp://host/hunter2'"}) {
    const auto refused = notify_settings_from("[[notify.contacts]]\nname = 'a'\n" + keys);
    ASSERT_FALSE(refused) << keys;
    EXPECT_THAT(refused.error().message, ::testing::Not(::testing::HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace pondwatch::test
