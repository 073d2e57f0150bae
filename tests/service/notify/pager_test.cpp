#include "service/farm/notices/pager.hpp"

#include <random>

#include "tests/service/notify/fixtures.hpp"

namespace pondwatch::test {
namespace {

// Two hours of random alerts, acknowledgements and dead phones, and all that is sent in them.
std::vector<std::string> paged_over_a_random_night(unsigned seed, bool only_at_deadlines) {
  std::mt19937 random(seed);
  NotifySettings settings;
  settings.contacts = {{.name = "watch", .step = 1, .daily_limit = 20}, {.name = "owner", .step = 2}};
  Now now{night};
  notify::Pager pager;
  pager.configure(settings, {}, now);
  std::vector<std::string> log;
  std::vector<std::string> siren;
  bool watch_is_down = false;
  const auto page = [&] {
    const auto paging = pager.page(now, true).value();
    if (siren != paging.siren_ponds) log.push_back(fmt::format("{} siren {}", now.steady.count(), siren.size()));
    siren = paging.siren_ponds;
    for (const auto& sent : paging.notifications) {
      log.push_back(fmt::format("{} {} {}", now.steady.count(), sent.contact.name, sent.batch.notices.size()));
      notify::Delivery delivery;
      if (watch_is_down && sent.contact.step == 1) delivery = tl::unexpected(notify::Setback{"down"});
      pager.conclude(sent, delivery, now);
    }
  };

  while (now.steady < 2h) {
    auto alert = oxygen_alert(std::to_string(random() % 3), static_cast<Level>(1 + random() % 4), now.wall);
    if (random() % 5 == 0) alert.acknowledged_by = "ana";
    if (random() % 7 == 0) alert.shelved_until = now.wall + 7min;
    watch_is_down = random() % 5 == 0;
    pager.update(alert, now);
    for (const Millis next_event = now.steady + 1s * static_cast<int>(1 + random() % 1500); now.steady < next_event;) {
      page();
      while (pager.deadline() <= now.steady) page();
      now = now + (only_at_deadlines ? std::min<Millis>(pager.deadline(), next_event) - now.steady : 1s);
    }
  }
  return log;
}

// The daemon asks every second, and a replay only at the deadlines.
TEST(NotifyPager, ItsDeadlinesMissNothingThatAskingEverySecondFinds) {
  std::size_t sent = 0;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const auto every_second = paged_over_a_random_night(seed, false);
    EXPECT_EQ(paged_over_a_random_night(seed, true), every_second) << "seed " << seed;
    sent += every_second.size();
  }
  EXPECT_GT(sent, 200U);
}

}  // namespace
}  // namespace pondwatch::test
