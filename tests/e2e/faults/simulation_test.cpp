// A farm on virtual time with random faults. docs/reference/performance.md has the command for a whole year.
#include <malloc.h>

#include <cstdlib>
#include <iostream>

#include "tests/e2e/faults/virtual_farm.hpp"

namespace pondwatch::test {
namespace {

int simulation_setting(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text == nullptr ? fallback : std::stoi(text);
}

double heap_mb() {
  const auto heap = ::mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

TEST(Simulation, AlarmsAllSevereWaterDoublesNoMealAndLosesNoConfirmedReading) {
  const int days = simulation_setting("PONDWATCH_SIM_DAYS", 3);
  const int ponds = simulation_setting("PONDWATCH_SIM_PONDS", 2);
  // A restart would hide a leak, so after these days one run lasts to the end.
  constexpr int days_with_restarts = 120;
  constexpr int warmed_up_day = days_with_restarts + 30;
  VirtualFarm farm(ponds, static_cast<std::uint64_t>(simulation_setting("PONDWATCH_SIM_SEED", 1)));

  double warmed_up_mb = 0;
  for (int day = 1; day <= days; ++day) {
    farm.run_day(day <= days_with_restarts);
    ASSERT_FALSE(HasFailure()) << "on day " << day;
    if (day == warmed_up_day) warmed_up_mb = heap_mb();
    if (day % 30 != 0 && day != days) continue;
    std::cout << fmt::format("day {:3}: heap {:.2f} MB, {} readings confirmed, {} severe, {} meals", day, heap_mb(),
                             farm.witness.readings, farm.severe_readings, farm.witness.meals)
              << std::endl;
  }
  for (const auto& [fault, count] : farm.faults) std::cout << fault << ": " << count << '\n';

  // A daemon that did nothing would break no promise.
  EXPECT_GT(farm.witness.readings, 150 * days * ponds);
  EXPECT_GT(farm.witness.meals, days * ponds / 2);
  EXPECT_GT(farm.severe_readings, 0);
  EXPECT_GT(farm.rings, 0);
  if (days > warmed_up_day) {
    EXPECT_LT(heap_mb(), warmed_up_mb + 1 + 0.2 * ponds);  // A crop's meals stay in memory until its harvest.
  }
}

}  // namespace
}  // namespace pondwatch::test
