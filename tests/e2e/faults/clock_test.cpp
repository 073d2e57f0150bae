// A box without a clock battery, through libfaketime.
#include "proto/system/clock.hpp"

#include <gmock/gmock.h>

#include "tests/e2e/faults/farm_box.hpp"

namespace pondwatch::test {
namespace {

void feed_once(FarmBox& box) {
  box.start();
  box.stock();
  box.settle();
  box.stop();
  box.schedule_meal();
  box.set_clock_offset(0s);
  box.start(box.faulty_clock());
  box.send_numbered(1, 50);
  box.await_meal();
  box.settle();
}

// Whole days, so that the daily meal is due on the wrong day too.
void boot_days_behind(std::int64_t days) {
  FarmBox box;
  feed_once(box);
  box.kill();
  box.set_clock_offset(-days * 24h);
  box.start(box.faulty_clock());
  box.await_system_alert("clock");
  box.send_numbered(51, 100);
  box.send_oxygen("p2", 2);
  box.await_water_alarm("p2");
  box.await_feeding_turn();

  box.set_clock_offset(0s);
  box.await_system_alert("clock", AlertEvent::cleared);
  box.send_oxygen("p3", 2);
  box.await_water_alarm("p3");
  box.stop();
  box.start();  // Which drops the readings that it takes for old.
  box.settle();
  // Not expect_stored(): under a clock that is behind, a sample takes no readings once it has been saved.
  const auto stored = box.stored_numbers();
  EXPECT_EQ(stored.size(), 100U);
  EXPECT_EQ(std::set(stored.begin(), stored.end()).size(), 100U);
  box.expect_one_dose();
}

TEST(WrongClock, ABootYesterdayFeedsNoSecondMeal) { boot_days_behind(1); }

TEST(WrongClock, ABootIn1970LosesNothing) { boot_days_behind(Clock().now().wall.time_since_epoch() / 24h - 1); }

TEST(WrongClock, StepsWhileRunningStopNoAlarmAndBringNoMealForward) {
  FarmBox box;
  feed_once(box);
  box.set_clock_offset(-5h);
  box.await_system_alert("clock");
  box.send_oxygen("p2", 2);
  box.await_water_alarm("p2");

  box.set_clock_offset(24h);
  box.await_system_alert("clock", AlertEvent::cleared);
  box.send_oxygen("p1", 7);
  box.send_oxygen("p3", 2);
  box.await_water_alarm("p3");
  EXPECT_TRUE(box.client.wait_for("pondwatch/farm/p1/feed", "already_fed"));
  box.expect_one_dose();
}

}  // namespace
}  // namespace pondwatch::test
