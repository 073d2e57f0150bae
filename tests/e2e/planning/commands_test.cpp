#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <nlohmann/json.hpp>
#include <ostream>

#include "proto/base/strings.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

Arguments words_of(std::string_view line) {
  const auto words = split(line, ' ');
  return {words.begin(), words.end()};
}

// Runs `pondwatch VERB KIND FILE OPTIONS...`.
Finished run_on(const std::string& command, const Path& file, const std::string& options, const Arguments& more = {}) {
  auto arguments = words_of(command);
  arguments.push_back(file);
  if (!options.empty()) std::ranges::copy(words_of(options), std::back_inserter(arguments));
  arguments.insert(arguments.end(), more.begin(), more.end());
  return run_pondwatch(arguments);
}

nlohmann::json figures_of(const Finished& finished) {
  EXPECT_EQ(finished.code, 0) << finished.err;
  return nlohmann::json::parse(finished.out);
}

// A worked example from the manual.
struct PlanningExample {
  std::string kind;
  std::string file;
  std::string options;
  std::size_t feature;  // A column of numbers among the features, with its name.
  std::string feature_name;
  std::string measure;
  std::string baseline;
  Arguments report_parts;
};

std::ostream& operator<<(std::ostream& out, const PlanningExample& example) { return out << example.kind; }

class PlanningCommands : public testing::TestWithParam<PlanningExample> {
 protected:
  using Cells = std::vector<std::string>;

  // The example's table, after `edit(row number as a spreadsheet shows it, cells)`. An emptied row is dropped.
  Path edited(const std::function<void(std::size_t, Cells&)>& edit) const {
    std::string text;
    std::size_t number = 0;
    for (const auto& line : lines(contents(table_))) {
      const auto parts = split(line, ',');
      Cells cells(parts.begin(), parts.end());
      if (++number > 1) edit(number, cells);
      for (const auto& cell : cells) text += cell + (&cell == &cells.back() ? "\n" : ",");
    }
    return folder_.write("edited.csv", text);
  }

  Finished train(const Path& file, const Arguments& more = {}) const {
    auto arguments = more;
    arguments.insert(arguments.end(), {"--out", model_});
    return run_on("train " + example_.kind, file, example_.options, arguments);
  }

  // The message of a training run that must be refused and leave the old model alone.
  std::string refusal(const Path& file) const {
    folder_.write("model.json", "the old model");
    const auto finished = train(file);
    EXPECT_EQ(finished.code, 2) << finished.err;
    EXPECT_EQ(finished.out, "");
    EXPECT_EQ(contents(model_), "the old model");
    return finished.err;
  }

  const PlanningExample& example_ = GetParam();
  const Path table_ = Path("docs/examples") / example_.file;
  TempFolder folder_;
  const Path model_ = folder_ / "model.json";
};

TEST_P(PlanningCommands, TrainsRepeatablyWithProgressThenPredictsAndEvaluates) {
  const auto trained = train(table_);
  ASSERT_EQ(trained.code, 0) << trained.err;
  EXPECT_THAT(trained.err, HasSubstr(" 1 of "));
  const auto first = contents(model_);
  ASSERT_EQ(train(table_).code, 0);
  EXPECT_TRUE(contents(model_) == first);

  const auto given = lines(contents(table_));
  const auto predicted = lines(run_on("predict " + example_.kind, table_, "", {"--model", model_}).out);
  ASSERT_EQ(predicted.size(), given.size());
  EXPECT_THAT(predicted[0], StartsWith(given[0] + ",prediction"));
  for (std::size_t row = 1; row < given.size(); ++row) ASSERT_THAT(predicted[row], StartsWith(given[row] + ","));
  EXPECT_THAT(predicted.back(), testing::Not(EndsWith(",")));

  const auto figures = figures_of(run_on("evaluate " + example_.kind, table_, "--json", {"--model", model_}));
  EXPECT_THAT(figures["warnings"].dump(), HasSubstr("no later than the model's training rows"));
  const auto wrong_kind =
      run_on(example_.kind == "bloom" ? "predict yield" : "predict bloom", table_, "", {"--model", model_});
  EXPECT_EQ(wrong_kind.code, 2);
}

TEST_P(PlanningCommands, BeatsItsBaselineOnLaterRowsAndWritesAReport) {
  const auto figures = figures_of(
      run_on("evaluate " + example_.kind, table_, example_.options, {"--json", "--report", folder_ / "report.html"}));
  const double lead = figures["model"][example_.measure].get<double>() -
                      figures["baselines"][example_.baseline][example_.measure].get<double>();
  EXPECT_GT(example_.measure == "mape_pct" ? -lead / 100 : lead, 0.05);
  EXPECT_TRUE(figures["warnings"].empty());
  const auto report = contents(folder_ / "report.html");
  for (const auto& part : example_.report_parts) EXPECT_NE(report.find(part), std::string::npos) << part;
}

TEST_P(PlanningCommands, BlanksAreNormalInThePublishedFormToo) {
  const auto file = edited([&](std::size_t row, Cells& cells) {
    if (row % 3 == 0) cells[example_.feature] = "";
    if (row % 7 == 0) cells.back() = "";
  });
  for (const char* method : {"default", "published"}) {
    ASSERT_EQ(train(file, {"--method", method}).code, 0);
    const auto predicted = run_on("predict " + example_.kind, file, "", {"--model", model_});
    EXPECT_EQ(lines(predicted.out).size(), lines(contents(file)).size());
    EXPECT_EQ(predicted.out.find("nan"), std::string::npos);
  }
}

TEST_P(PlanningCommands, AMissingColumnListsThosePresent) {
  auto text = contents(table_);
  text.replace(text.find(example_.feature_name), example_.feature_name.size(), "something_else");
  const auto message = refusal(folder_.write("renamed.csv", text));
  EXPECT_THAT(message, HasSubstr(example_.feature_name));
  EXPECT_THAT(message, HasSubstr("something_else"));
}

TEST_P(PlanningCommands, TextInANumberColumnGivesRowAndColumn) {
  EXPECT_THAT(refusal(edited([&](std::size_t row, Cells& cells) {
                if (row == 17) cells[example_.feature] = "lots";
              })),
              HasSubstr("row 17, column \"" + example_.feature_name + "\""));
  EXPECT_THAT(refusal(edited([&](std::size_t row, Cells& cells) {
                if (row == 9) cells.back() = "lots";
              })),
              HasSubstr("row 9, column"));
}

TEST_P(PlanningCommands, OneClassOnlyIsRefused) {
  const auto file = edited([](std::size_t /*row*/, Cells& cells) {
    cells.back() = "2";
    if (cells.size() == 7) cells[5] = "1000";  // The logbook's hooks.
  });
  EXPECT_THAT(refusal(file), HasSubstr(example_.kind == "yield" ? "the target is constant" : "one class only"));
}

TEST_P(PlanningCommands, AConstantFeatureIsRefusedByName) {
  EXPECT_THAT(refusal(edited([&](std::size_t /*row*/, Cells& cells) { cells[example_.feature] = "25"; })),
              HasSubstr("\"" + example_.feature_name + "\" is constant"));
}

TEST_P(PlanningCommands, TooFewRowsAreRefused) {
  for (const std::size_t last : {2, 6}) {
    EXPECT_THAT(refusal(edited([&](std::size_t row, Cells& cells) { cells.resize(row > last ? 0 : cells.size()); })),
                HasSubstr("too few rows"));
  }
}

TEST_P(PlanningCommands, NeverWritesOverItsInput) {
  const auto file = folder_.write("model.json", contents(table_));
  EXPECT_EQ(train(file).code, 2);
  EXPECT_EQ(contents(file), contents(table_));
}

INSTANTIATE_TEST_SUITE_P(
    Examples, PlanningCommands,
    testing::Values(PlanningExample{"bloom",
                                    "bloom_samples.csv",
                                    "--target next_grade --features cells_l,temp_c,phosphate,weather",
                                    2,
                                    "temp_c",
                                    "accuracy",
                                    "same_grade",
                                    {"Feature ranking", "AUC against feature count", "ROC curves", "Confusion matrix",
                                     "Single tree", "all features", "Same grade as now"}},
                    PlanningExample{
                        "yield",
                        "yield_crops.csv",
                        "--target harvest_kg --features stocked_count,days --group pond --time crop",
                        3,
                        "days",
                        "mape_pct",
                        "same_as_last",
                        {"Gain ratio", "Hidden units", "Unselected network", "GM(1,1)", "Same as last period"}},
                    PlanningExample{"grounds",
                                    "grounds_logbook.csv",
                                    "--catch catch_kg --hooks hooks --features lat,lon,sst_c --hidden 200",
                                    4,
                                    "sst_c",
                                    "accuracy",
                                    "usual_class",
                                    {"repeated runs", "By month", "By hidden size", "Plain one-hot",
                                     "Each factor alone", "Naive Bayes", "usual class"}}),
    testing::PrintToStringParamName());

TEST(BloomCommands, GradesMayBeWordsAndStayTextInAReport) {
  const TempFolder folder;
  std::string text = "<b>cells</b>,risk\n";
  for (int row = 0; row < 60; ++row) {
    text += std::to_string(row) + (row < 20 ? ",High\n" : row < 40 ? ",low\n" : ",none\n");
  }
  const auto figures =
      figures_of(run_on("evaluate bloom", folder.write("words.csv", text),
                        "--target risk --features <b>cells</b> --json", {"--report", folder / "r.html"}));
  EXPECT_EQ(figures["grades"].dump(), R"(["none","low","High"])");
  EXPECT_EQ(figures["baselines"]["commonest_grade"]["micro_auc"], 0.5);
  EXPECT_EQ(contents(folder / "r.html").find("<b>cells"), std::string::npos);
}

TEST(YieldCommands, RefusesAPeriodTwiceOrTheTargetAsAFeature) {
  const Path crops = "docs/examples/yield_crops.csv";
  EXPECT_THAT(run_on("evaluate yield", crops, "--target harvest_kg --features days --time crop").err,
              HasSubstr("name them with --group"));
  EXPECT_THAT(run_on("evaluate yield", crops, "--target harvest_kg --features days,Harvest_kg --time crop").err,
              HasSubstr("holds the target"));
}

TEST(YieldCommands, RefusesADateWhereThePeriodsAreDayNumbers) {
  const TempFolder folder;
  EXPECT_THAT(run_on("evaluate yield", folder.write("days.csv", "day,area,kg\n45000,1,10\n45100,2,20\n"),
                     "--target kg --features area --time day --test-from 2023-06")
                  .err,
              HasSubstr("plain numbers from 45000"));
}

TEST(GroundsCommands, RefusesToTestFromWithinAYear) {
  EXPECT_THAT(run_on("evaluate grounds", "docs/examples/grounds_logbook.csv",
                     "--catch catch_kg --hooks hooks --features lat,lon --test-from 2023-07")
                  .err,
              HasSubstr("whole years"));
}

TEST(GroundsCommands, PredictWritesGeoJsonAndAMap) {
  const TempFolder folder;
  run_on("train grounds", "docs/examples/grounds_logbook.csv",
         "--catch catch_kg --hooks hooks --features lat,lon,sst_c --hidden 100", {"--out", folder / "m.json"});
  const auto predicted =
      run_on("predict grounds", "docs/examples/grounds_next.csv", "",
             {"--model", folder / "m.json", "--geojson", folder / "g.json", "--map", folder / "m.svg"});
  ASSERT_EQ(predicted.code, 0) << predicted.err;
  const auto rows = lines(predicted.out);
  const auto cells = nlohmann::json::parse(contents(folder / "g.json"))["features"];
  EXPECT_EQ(cells.size(), rows.size() - 1);
  EXPECT_EQ(
      std::count_if(cells.begin(), cells.end(), [](const auto& cell) { return cell["properties"]["prediction"] == 1; }),
      std::ranges::count_if(rows, [](const auto& row) { return row.ends_with(",1"); }));
  EXPECT_THAT(contents(folder / "m.svg"), HasSubstr(">180°<"));
}

TEST(PlanningOnRealData, Bloom) {
  PONDWATCH_NEED_DATA("bloom");
  const auto figures = figures_of(
      run_on("evaluate bloom", data_path("bloom/rephy_next_sample.csv"),
             "--json --test-from 2018 --target next_grade --features month,lat,lon,temp_c,salinity,do_mg_l,chla_ug_l,"
             "po4_umol_l,nox_umol_l,nh4_umol_l,si_umol_l,turb_fnu,dinophyceae_cells_l,bacillariophyceae_cells_l,"
             "dino_grade"));
  EXPECT_NEAR(figures["baselines"]["same_grade"]["accuracy"].get<double>(), 0.620, 5e-4);
  // XGBoost's sampling differs between builds, so this is the baseline with a margin and not the manual's figure.
  EXPECT_GT(figures["model"]["accuracy"].get<double>(), 0.635);
  EXPECT_GT(figures["model"]["micro_auc"].get<double>(), 0.9);
}

TEST(PlanningOnRealData, Yield) {
  PONDWATCH_NEED_DATA("yield");
  const auto figures = figures_of(run_on(
      "evaluate yield", data_path("yield/whiteleg_shrimp_province_2003_2015.csv"),
      "--json --test-from 2013 --target production_t --features area_ha,seed_1e8,sst_c --group province --time year"));
  EXPECT_NEAR(figures["baselines"]["same_as_last"]["mape_pct"].get<double>(), 10.8, 0.05);
  EXPECT_LT(figures["model"]["mape_pct"].get<double>(), 10.7);
}

TEST(PlanningOnRealData, Grounds) {
  PONDWATCH_NEED_DATA("albacore");
  const auto figures = figures_of(run_on("evaluate grounds", data_path("albacore/south_pacific_2000_2015.csv"),
                                         "--json --runs 1 --target alb_kg_per_1000hooks --features "
                                         "lat_centre,lon_centre_0_360,sst_clim_c,chla_seasonal_mg_m3"));
  EXPECT_NEAR(figures["baselines"]["usual_class"]["accuracy"].get<double>(), 0.710, 5e-4);
  EXPECT_GT(figures["model"]["accuracy"].get<double>(), 0.72);
  EXPECT_GT(figures["model"]["macro_f1"].get<double>(), 0.67);
}

}  // namespace
}  // namespace pondwatch::test
