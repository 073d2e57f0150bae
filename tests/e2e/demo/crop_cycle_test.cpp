#include <gmock/gmock.h>

#include <csignal>

#include "proto/codec/messages.hpp"
#include "proto/system/clock.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

TEST(CropCycle, AWithheldMealIsReleasedByAHandReadingAndEndsUpInTheReport) {
  const Broker broker;
  const TempFolder folder;
  Recorder farm(broker);
  FarmConfig settings{.mqtt_url = broker.url()};
  const auto config = write_config(folder, settings);
  const Process daemon(pondwatch_command({"serve", "--config", config}));
  ASSERT_TRUE(farm.wait_for("pondwatch/farm/status", "true"));
  const auto enter = [&](const Record& record) {
    farm.publish("pondwatch/farm/p1/record", encode(record));
    return must(decode_receipt(farm.wait_for("+/+/+/receipt", record.id).value().payload));
  };
  ASSERT_EQ(enter({.id = "stocked", .body = record::Stocking{100'000, 10}}).verdict, Verdict::accepted);
  // Only now, as a pond gets no meal that was due before it was stocked.
  const auto meal_time = std::chrono::ceil<std::chrono::seconds>(Clock().now().wall);
  settings.pond_keys = fmt::format("meals = ['{}']", Zone().format(meal_time, "%T"));
  write_config(folder, settings);
  daemon.signal(SIGHUP);

  const auto withheld = must(decode_feed_command(farm.wait_for("+/+/+/feed").value().payload));
  EXPECT_EQ(withheld.amount_g, 0);
  farm.publish("pondwatch/farm/p1/telemetry", R"({"sensor":"hand","do_mg_l":3.5})");
  const auto released = farm.wait_for("+/+/+/feed", "low_oxygen").value();
  const auto meal = must(decode_feed_command(released.payload));
  EXPECT_FALSE(released.retained);
  EXPECT_EQ(meal.id, withheld.id);
  EXPECT_EQ(meal.table_g, 45'000);
  EXPECT_NEAR(meal.amount_g, meal.predicted_g.value() / 2, 0.5);

  farm.publish("pondwatch/farm/p1/feed/result", encode(FeedResult{meal.id, FeedStatus::dispensed, 21'000}));
  EXPECT_EQ(enter({.id = "typo", .body = record::Weighing{120}}).verdict, Verdict::questioned);
  EXPECT_EQ(enter({.id = "harvested", .body = record::Harvest{900, 10, true}}).verdict, Verdict::accepted);
  EXPECT_EQ(daemon.stop(), 0);
  EXPECT_THAT(run_pondwatch({"report", "--config", config, "--pond", "p1"}).out,
              ::testing::AllOf(::testing::HasSubstr("× 0.5 low oxygen"), ::testing::HasSubstr("21,000 dispensed")));
  EXPECT_THAT(run_pondwatch({"export", "crops", "--config", config}).out, ::testing::HasSubstr(",900\n"));
  EXPECT_EQ(run_pondwatch({"report", "--config", config, "--pond", "p2"}).code, 2);
}

}  // namespace
}  // namespace pondwatch::test
