#include "proto/base/random.hpp"

#include <gtest/gtest.h>

namespace pondwatch {
namespace {

// The built-in models are rebuilt from these sequences, and `--seed` promises them to users.
TEST(SeededRandom, ASeedKeepsItsNumbers) {
  SeededRandom training(1);
  EXPECT_NEAR(training.uniform(), 0.133876644013, 1e-12);
  EXPECT_NEAR(training.normal(), -0.516334418685, 1e-12);
  EXPECT_EQ(training.below(1000), 246U);

  SeededRandom simulation(1);
  for (const double expected : {-0.386831761621, -0.039399956754, 0.686823639179}) {
    EXPECT_NEAR(simulation.polar_normal(), expected, 1e-12);
  }
}

}  // namespace
}  // namespace pondwatch
