#include <gmock/gmock.h>

#include "proto/system/clock.hpp"
#include "service/store/reader.hpp"
#include "service/store/store.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class ImportCommand : public testing::Test {
 protected:
  Finished import_file(const Path& file, const Arguments& options = {}, const std::string& pond = "p1") const {
    Arguments arguments{"import", file, "--config", config_, "--pond", pond};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return run_pondwatch(arguments);
  }
  Finished import_text(std::string_view text, const Arguments& options = {}) const {
    return import_file(folder_.write("log.csv", text), options);
  }
  [[nodiscard]] store::Reader reader() const { return must(store::Reader::open(folder_ / "data")); }
  [[nodiscard]] std::vector<TimedValues> samples(std::string_view pond = "p1") const {
    return must(reader().history(pond, {}));
  }

  static constexpr std::string_view night_log =
      "Time;Temp;DO;pH\n14.03.2021 06:00;25;1,5;8\n14.03.2021 06:15;0;0;0\n14.03.2021 06:30;25;2;14,5\n";
  TempFolder folder_;
  Path config_ = write_config(folder_, {.ponds = {"p1", "p2", "p3", "p4", "p5"}, .timezone = "Asia/Kolkata"});
};

TEST_F(ImportCommand, StoresGoodValuesOnceInTheFarmsZoneAndRaisesNoAlert) {
  const auto first = import_text(night_log);
  ASSERT_EQ(first.code, 0) << first.err;
  EXPECT_THAT(first.out, AllOf(HasSubstr("do_mg_l: column 3"), HasSubstr("Asia/Kolkata"), HasSubstr("1 all-zero row"),
                               HasSubstr("rows: 3 in the file; 2 stored; 1 left out"), HasSubstr("2 samples added")));
  const auto stored = samples();
  ASSERT_EQ(stored.size(), 2U);
  EXPECT_EQ(rfc3339(stored[0].time), "2021-03-14T00:32:00Z");
  EXPECT_EQ(stored[0].values[Quantity::oxygen], 1.5);
  EXPECT_EQ(stored[1].values[Quantity::ph], std::nullopt);

  EXPECT_THAT(import_text(night_log).out, HasSubstr("stored already"));
  EXPECT_EQ(samples(), stored);
  const auto holdings = must(reader().holdings());
  EXPECT_EQ(holdings.readings, 2);
  EXPECT_EQ(holdings.incidents, 0);
}

TEST_F(ImportCommand, TheWrongFileIsUndoneAsTheImportSays) {
  EXPECT_THAT(import_text(night_log).out, HasSubstr("pondwatch imports --undo 1"));
  EXPECT_THAT(run_pondwatch({"imports", "--config", config_}).out, HasSubstr("pond p1, 2 reading(s) from \"log.csv\""));
  const Arguments undo{"imports", "--undo", "1", "--config", config_};
  EXPECT_THAT(run_pondwatch(undo).out, HasSubstr("undone"));
  EXPECT_THAT(samples(), testing::IsEmpty());
  EXPECT_EQ(must(reader().holdings()).readings, 0);
  EXPECT_EQ(run_pondwatch(undo).code, 2);
  EXPECT_THAT(import_text(night_log).out, HasSubstr("2 samples added"));
}

TEST_F(ImportCommand, AFeedLogIsToldByItsColumnsAndStartsThePlan) {
  std::string text = "time,pond,count,mean_weight_g,feed_g,do_mg_l\n";
  for (int age = 1; age <= 10; ++age) {
    text += fmt::format("{},7,100000,10,30000,6\n{},8,1,1,1,6\n", rfc3339(Clock().now().wall - age * 24h),
                        "2026-01-01T00:00:00Z");
  }
  EXPECT_THAT(import_text(text, {"--rows-of", "7", "--dry-run"}).out, HasSubstr("10 daily totals"));
  EXPECT_EQ(must(reader().holdings()).records, 0);
  EXPECT_THAT(import_text(text, {"--rows-of", "7"}).out, HasSubstr("11 records stored"));
  EXPECT_EQ(must(reader().imports()).at(0).records, 11);

  const auto plan = run_pondwatch({"plan", "--config", config_, "--days", "3"});
  const auto rows = lines(plan.out);
  ASSERT_EQ(rows.size(), 16U) << plan.err;
  EXPECT_THAT(rows[1], testing::ContainsRegex(",p1,(29|30|31)[.,]"));
  EXPECT_THAT(rows[2], testing::EndsWith(",p2,0,0,0"));
  EXPECT_THAT(plan.err, HasSubstr("likely between"));
  EXPECT_EQ(run_pondwatch({"plan", "--config", config_, "--days", "0"}).code, 2);
}

TEST_F(ImportCommand, AFeedLogThatCountsDaysNeedsAStockingToCountFrom) {
  const std::string text = "day,tank,count,mean_weight_g,feed_kg\n1,A,100000,10,30\n2,A,100000,10,31\n";
  EXPECT_THAT(import_text(text).err, HasSubstr("--stocked"));
  EXPECT_THAT(import_text(text, {"--stocked", "2021-03-14"}).out,
              HasSubstr("from 2021-03-14 00:00 to 2021-03-15 00:00"));
  EXPECT_THAT(import_text(text + "3,A,100000,10,32\n").out,
              AllOf(HasSubstr("day 1 is 2021-03-14"), HasSubstr("2 rows stored already"), HasSubstr("fed 93 kg")));
}

TEST_F(ImportCommand, StoresOnlyThePondsOwnRowsAndReplaysThem) {
  const auto file = folder_.write("rounds.csv", "time,Station,do\n2021-03-14 05:00,P1,6.1\n2021-03-14 05:07,P2,2.4\n");
  EXPECT_EQ(import_file(file, {}, "p3").code, 2);
  EXPECT_THAT(import_file(file, {}, "p2").out, HasSubstr("1 stored; 1 left out: 1 of other ponds"));
  ASSERT_EQ(samples("p2").size(), 1U);
  EXPECT_EQ(samples("p2")[0].values[Quantity::oxygen], 2.4);
  EXPECT_THAT(run_pondwatch({"replay", file}).err, HasSubstr("--rows-of"));
  EXPECT_THAT(run_pondwatch({"replay", file, "--rows-of", "p2"}).out, HasSubstr("severe"));
}

TEST_F(ImportCommand, AFailureOrADryRunStoresNothing) {
  const auto failed = import_text(std::string(night_log) + "14.13.2021 06:45;25;2;8\n");
  EXPECT_EQ(failed.code, 2);
  EXPECT_THAT(failed.err, HasSubstr("row 5, column \"Time\""));
  EXPECT_EQ(import_text(night_log, {"--dry-run"}).code, 0);
  EXPECT_THAT(import_file(folder_ / "log.csv", {}, "P1").err, HasSubstr("p1"));
  EXPECT_EQ(import_text("time,do\n2099-01-01 00:00,5\n").code, 2);
  EXPECT_TRUE(samples().empty());
}

TEST_F(ImportCommand, OptionsSettleAnAmbiguousFile) {
  const auto* text = "when,field1,field2\n04/03/2021 06:00,25,4.5\n";
  EXPECT_THAT(import_text(text).err, HasSubstr("--date-format"));
  const auto done = import_text(text, {"--date-format", "mdy", "--timezone", "UTC", "--column", "do_mg_l=field2",
                                       "--column", "temperature_c=field1"});
  EXPECT_THAT(done.out, HasSubstr("from 2021-04-03T06:00:00Z")) << done.err;
  EXPECT_EQ(samples().at(0).values[Quantity::oxygen], 4.5);
}

TEST_F(ImportCommand, WorksWhileTheDaemonsStoreIsOpen) {
  const auto daemons = must(store::Store::open(folder_ / "data", Clock().now()));
  EXPECT_EQ(import_text(night_log).code, 0);
  EXPECT_EQ(samples().size(), 2U);
}

TEST_F(ImportCommand, TakesTheRealExportsAndRefusesTheBrokenOne) {
  PONDWATCH_NEED_DATA("exports");
  PONDWATCH_NEED_DATA("faulty");
  EXPECT_EQ(import_file(data_path("exports/thingspeak_broken.csv")).code, 2);
  const auto first_oxygen = [&](const Path& file, const std::string& pond) {
    EXPECT_EQ(import_file(data_path("exports" / file), {}, pond).code, 0) << file;
    return samples(pond).at(0).values[Quantity::oxygen].value_or(-1);
  };
  EXPECT_NEAR(first_oxygen("lorawan_buoy.csv", "p1"), 15.37, 1e-4);
  EXPECT_NEAR(first_oxygen("minidot.txt", "p2"), 10.468, 1e-4);
  EXPECT_NEAR(first_oxygen("winsitu_aquatroll.csv", "p3"), 7.625, 1e-4);
  EXPECT_NEAR(first_oxygen("hobo_u26_zh.csv", "p4"), 7.69, 1e-4);

  EXPECT_THAT(import_file(data_path("faulty/taiwan_unit_a13.csv"), {}, "p5").out,
              AllOf(HasSubstr("51 all-zero rows"), HasSubstr("614 values of ph too high"), HasSubstr("463 repeated")));
  for (const auto& sample : samples("p5")) {
    ASSERT_LT(sample.values[Quantity::ph].value_or(7), 14);
    ASSERT_NE(sample.values[Quantity::temperature], 0.0);
  }
}

}  // namespace
}  // namespace pondwatch::test
