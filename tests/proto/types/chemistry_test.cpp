#include "proto/types/chemistry.hpp"

#include <gtest/gtest.h>

namespace pondwatch {

TEST(Chemistry, OxygenSaturationMatchesPublishedValues) {
  EXPECT_NEAR(oxygen_saturation_mg_l(0, 0), 14.621, 0.001);
  EXPECT_NEAR(oxygen_saturation_mg_l(20, 0), 9.092, 0.001);
  EXPECT_NEAR(oxygen_saturation_mg_l(28, 20), 7.003, 0.001);
  EXPECT_NEAR(oxygen_saturation_mg_l(30, 35), 6.237, 0.001);
}

TEST(Chemistry, ThinAirHoldsLessOxygen) { EXPECT_NEAR(oxygen_saturation_mg_l(20, 0, 2000), 7.13, 0.01); }

TEST(Chemistry, UnionisedShareMatchesPublishedValues) {
  EXPECT_NEAR(unionised_ammonia_share(25, 7, 0), 0.00564, 1e-5);
  EXPECT_NEAR(unionised_ammonia_share(25, 8, 0), 0.05366, 1e-5);
  EXPECT_NEAR(unionised_ammonia_share(25, 9, 0), 0.36186, 1e-5);
}

TEST(Chemistry, SaltLowersTheUnionisedShareAsBowerAndBidwellFound) {
  EXPECT_NEAR(unionised_ammonia_share(25, 8, 35), 0.0428, 5e-5);
  EXPECT_NEAR(unionised_ammonia_share(25, 8.5, 35), 0.1240, 2e-4);
  EXPECT_NEAR(unionised_ammonia_share(20, 8, 35), 0.0298, 5e-4);
  EXPECT_NEAR(unionised_ammonia_share(10, 8, 35), 0.0144, 5e-5);
  EXPECT_EQ(unionised_ammonia_share(25, 8, 100), unionised_ammonia_share(25, 8, 35));
}

}  // namespace pondwatch
