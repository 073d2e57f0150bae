#include "tests/service/feeding/closed_loop.hpp"

#include <gmock/gmock.h>

#include <iostream>

#include "models/feed/feed_model.hpp"

namespace pondwatch::test {
namespace {

TEST(ClosedLoop, TwentyCropsGetWhatTheyWantThroughDieOffsAndLostAppetite) {
  const auto model = builtin_feed_model().value();
  const auto figures = loop_figures({.model = model.get()}, 20);
  std::cout << figures.text() << '\n';
  EXPECT_THAT(figures.healthy, testing::Each(testing::DoubleNear(1, 0.1)));
  EXPECT_THAT(figures.die_off, testing::Each(testing::DoubleNear(1, 0.1)));
  // The last crop loses 30% just as its appetite happens to rise, and is missed.
  EXPECT_GE(figures.alerts_in_time, 19);
  EXPECT_EQ(figures.back_in_a_week, 20);
  EXPECT_EQ(figures.crops_with_two_alerts, 0);
}

}  // namespace
}  // namespace pondwatch::test
