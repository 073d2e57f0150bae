// Feeding in closed loop on 100 simulated crops of each of several farms, with and without the feed model.
// Usage: feeding_bench [FIRST_SEED]
#include <fmt/format.h>

#include <string>

#include "models/feed/feed_model.hpp"
#include "proto/base/strings.hpp"
#include "tests/service/feeding/closed_loop.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace pondwatch;
  const auto model = builtin_feed_model().value();
  const auto seed = static_cast<std::uint64_t>(parse_finite(argc > 1 ? argv[1] : "").value_or(5001));
  const std::vector<std::pair<std::string, test::LoopSetup>> farms{
      {"4 meals", {.seed = seed}},
      {"2 meals", {.seed = seed, .meals = 2}},
      {"4 meals, one tray a day", {.seed = seed, .tray_every = 4}},
      {"4 meals, green water", {.seed = seed, .kind = sim::PondKind::green}}};
  fmt::print("Shares are least/median/most, with the number of crops that are within 10%.\n");
  for (auto [name, setup] : farms) {
    fmt::print("{}, rules alone: {}\n", name, test::loop_figures(setup, 100).text());
    setup.model = model.get();
    fmt::print("{}: {}\n", name, test::loop_figures(setup, 100).text());
  }
}
