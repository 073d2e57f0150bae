#include "service/store/import.hpp"
#include "tests/service/web/fixture.hpp"

namespace pondwatch::web {
namespace {

using PlanApi = WebTest;

TEST_F(PlanApi, GivesEveryPondsDaysAndTheTotals) {
  const Time stocked = evening - 24h;
  must(store::import_records(farm_.data_dir, {"p1"},
                             {{"p1", {.id = "s", .time = stocked, .body = record::Stocking{1e5, 10}}, stocked}},
                             stocked));
  const auto plan = get("/api/plan?days=2").parsed();
  ASSERT_EQ(plan.at("days").size(), 2U);
  ASSERT_EQ(plan.at("ponds").size(), 3U);
  const auto& pond = plan.at("ponds").at(0);
  EXPECT_EQ(pond.at("pond"), "p1");
  EXPECT_EQ(pond.at("feed_kg"), plan.at("day_totals_kg"));
  EXPECT_EQ(pond.at("total_kg"), plan.at("total_kg"));
  EXPECT_GT(plan.at("low_kg"), 0);
  EXPECT_GT(plan.at("high_kg"), plan.at("total_kg"));
  EXPECT_EQ(get("/api/plan").parsed().at("days").size(), 7U);
  for (const std::string days : {"0", "29", "1.5", "week"})
    EXPECT_EQ(get("/api/plan?days=" + days).status, 400) << days;
}

}  // namespace
}  // namespace pondwatch::web
