#include "service/config/config.hpp"
#include "service/farm/feeding/meal_planner.hpp"
#include "service/store/reader.hpp"
#include "service/store/schema.hpp"
#include "tests/formats/stored_farm.hpp"

namespace pondwatch::test {
namespace {

class Format3 : public StoredFarm {
 protected:
  Format3() : StoredFarm("format3") {
    // That release listed the meal that is on record as unconfirmed.
    auto meals = contents(folder_ / "expected/meals.csv");
    constexpr std::string_view was = "unconfirmed";
    folder_.write("expected/meals.csv", meals.replace(meals.find(was), was.size(), "given"));
  }

  void expect_every_value() const {
    expect_exports({"readings", "samples", "alerts", "records", "meals"});
    expect_json(Json::parse(output_of({"status", "--json", "--config", config_})), expected_json("status.json"));
  }

  // Of 2027-03-01, from 07:00 on.
  double next_meal_g(const std::string& pond, const std::string& meals) {
    const auto config = must(load_config(write_config(folder_, {.ponds = {pond}, .pond_keys = "meals = " + meals})));
    const auto reader = must(store::Reader::open(data_));
    const PondContext context{config.farm.ponds().front(), config.farm, config.feeding};
    PondRecords records(context, {must(reader.records(pond)), must(reader.meals(pond))});
    return MealPlanner(context, records).next_meal(at("07:00:00"), nullptr).value().amount_g;
  }
};

TEST_F(Format3, ReadsWholeBeforeAndAfterTheUpgrade) {
  const auto before = contents(store::database_path(data_));
  expect_every_value();
  EXPECT_TRUE(contents(store::database_path(data_)) == before);
  store::open_for_writing(store::database_path(data_));
  expect_every_value();
}

TEST_F(Format3, ItsBackupIsRestoredWhole) {
  std::filesystem::remove_all(data_);
  EXPECT_THAT(output_of({"restore", folder_ / "backup.db", "--config", config_}), testing::HasSubstr("Restored"));
  expect_every_value();
}

// Its orders do not say what share of the day they were.
TEST_F(Format3, FeedingGoesOnFromItsMealsAndTrays) {
  EXPECT_NEAR(next_meal_g("p1", "['06:00', '18:00']"), 0.7 * 23'149, 5);
  EXPECT_NEAR(next_meal_g("p1", "['19:00']"), 0.7 * 23'149, 50);
  EXPECT_NEAR(next_meal_g("p2", "['19:00']"), 2200, 5);
}

}  // namespace
}  // namespace pondwatch::test
