#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "proto/base/strings.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

using testing::HasSubstr;

// Two ponds, interleaved and newest first; the second eats a hundred times as much.
std::string two_pond_feed_log(int days) {
  std::string text = "time,pond,count,mean_weight_g,feed_g\n";
  for (int day = days; day >= 1; --day) {
    const double feed_g = 1000 + 10 * day + 20 * std::sin(day);
    text += fmt::format("2026-03-{:02},small,5000,{},{:.0f}\n", day, 8 + day / 10.0, feed_g);
    text += fmt::format("2026-03-{:02},<big>,500000,{},{:.0f}\n", day, 8 + day / 10.0, 100 * feed_g);
  }
  return text;
}

nlohmann::json evaluated_feed(Arguments arguments) {
  arguments.insert(arguments.begin(), {"evaluate", "feed", "--json"});
  const auto finished = run_pondwatch(arguments);
  EXPECT_EQ(finished.code, 0) << finished.err;
  return nlohmann::json::parse(finished.out);
}

double feed_error_of(const nlohmann::json& score, const char* method) { return score.at(method).at("total_error_pct"); }

class FeedCommands : public testing::Test {
 protected:
  TempFolder folder;
  std::string feed_log = folder.write("log.csv", two_pond_feed_log(30));
  std::string model = folder / "model.json";
};

TEST_F(FeedCommands, PredictKeepsTheRowsAndTellsPondsApart) {
  const auto finished = run_pondwatch({"predict", "feed", feed_log});
  ASSERT_EQ(finished.code, 0) << finished.err;
  const auto input = lines(contents(feed_log));
  const auto output = lines(finished.out);
  ASSERT_EQ(output.size(), input.size());
  EXPECT_EQ(output[0], input[0] + ",prediction");
  for (std::size_t row = 1; row + 2 < output.size(); ++row) {
    ASSERT_THAT(output[row], testing::StartsWith(input[row] + ","));
    const auto cells = split(output[row], ',');
    EXPECT_NEAR(parse_finite(cells[5]).value() / parse_finite(cells[4]).value(), 1, 0.1) << output[row];
  }
  EXPECT_EQ(output.back(), input.back() + ",");
}

TEST_F(FeedCommands, PredictsTheWeekThatBeginsWithEachRow) {
  const auto finished = run_pondwatch({"predict", "feed", feed_log, "--days", "7", "--range"});
  ASSERT_EQ(finished.code, 0) << finished.err;
  const auto output = lines(finished.out);
  EXPECT_THAT(output[0], testing::EndsWith(",prediction,prediction_low,prediction_high"));
  for (std::size_t row = 1; row + 2 < output.size(); ++row) {
    const auto cells = split(output[row], ',');
    const double week_g = parse_finite(cells[5]).value();
    EXPECT_NEAR(week_g / parse_finite(cells[4]).value(), 7, 0.5) << output[row];
    EXPECT_LT(parse_finite(cells[6]).value(), week_g);
    EXPECT_GT(parse_finite(cells[7]).value(), week_g);
  }
  EXPECT_THAT(output.back(), testing::EndsWith(",,,"));
}

TEST_F(FeedCommands, ATrainedModelOfEitherFormIsUsed) {
  for (const std::string form : {"ratio", "published"}) {
    const auto trained = run_pondwatch({"train", "feed", feed_log, "--out", model, "--form", form, "--epochs", "3"});
    ASSERT_EQ(trained.code, 0) << trained.err;
    EXPECT_THAT(trained.err, HasSubstr("epoch 1 of"));
    EXPECT_EQ(evaluated_feed({feed_log, "--model", model}).at("model"), "feed-" + form + "-cnn-lstm-attn");
    EXPECT_NE(run_pondwatch({"predict", "feed", feed_log, "--model", model}).out,
              run_pondwatch({"predict", "feed", feed_log}).out);
  }
}

TEST_F(FeedCommands, TooLittleDataLeavesTheOldModel) {
  folder.write("model.json", "old");
  const auto finished =
      run_pondwatch({"train", "feed", folder.write("short.csv", two_pond_feed_log(4)), "--out", model});
  EXPECT_EQ(finished.code, 2);
  EXPECT_THAT(finished.err, HasSubstr("too little data"));
  EXPECT_EQ(contents(model), "old");
}

TEST_F(FeedCommands, WrongCallsExitWithTwoAndPrintNoResult) {
  folder.write("model.json", "{\"format\":\"pondwatch-mo");
  for (const Arguments& call : std::vector<Arguments>{{"predict", "feed", feed_log, "--model", model},
                                                      {"predict", "feed", feed_log, "--days", "0"},
                                                      {"predict", "feed", feed_log, "--range"},
                                                      {"evaluate", "feed", feed_log, "--days", "29"},
                                                      {"evaluate", "feed", feed_log, "--pond", "none"},
                                                      {"evaluate", "feed", feed_log, "--from", "March"},
                                                      {"evaluate", "feed", feed_log, "--from", "2030-01-01"},
                                                      {"train", "feed", feed_log, "--out", model, "--epochs", "0"}}) {
    const auto finished = run_pondwatch(call);
    EXPECT_EQ(finished.code, 2) << call.back() << ": " << finished.err;
    EXPECT_EQ(finished.out, "");
  }
}

TEST_F(FeedCommands, TheReportComparesTheNetworksAndKeepsNamesAsText) {
  const auto figures = evaluated_feed({feed_log, "--report", folder / "report.html", "--epochs", "2"});
  EXPECT_EQ(figures.at("networks").size(), 8U);
  const auto page = contents(folder / "report.html");
  for (const char* text : {"Plain network, ratio", "CNN-LSTM-ATTN, published", "RMSE", "MAPE", "Last feeding",
                           "Feed table", "<svg", "&lt;big&gt;"}) {
    EXPECT_THAT(page, HasSubstr(text));
  }
  EXPECT_THAT(page, testing::Not(HasSubstr("<big>")));
}

TEST(FeedOnRealLogs, BeatsTheLastFeedingOnUnseenEcuadorPonds) {
  PONDWATCH_NEED_DATA("feed/ecuador_daily.csv");
  const auto score = evaluated_feed({data_path("feed/ecuador_daily.csv"), "--pond", "7", "--pond", "8"}).at("rows");
  EXPECT_LT(feed_error_of(score, "model"), feed_error_of(score, "last_feeding"));
}

TEST(FeedOnRealLogs, BeatsLastWeeksTotalOnUnseenEcuadorPonds) {
  PONDWATCH_NEED_DATA("feed/ecuador_daily.csv");
  const auto score =
      evaluated_feed({data_path("feed/ecuador_daily.csv"), "--pond", "7", "--pond", "8", "--from", "2019-08-08"})
          .at("days_total");
  EXPECT_LT(feed_error_of(score, "model"), feed_error_of(score, "days_before"));
  EXPECT_NEAR(score.at("in_range_pct").get<double>(), 80, 10);
}

TEST(FeedOnRealLogs, BeatsTheLastFeedingOnUnseenBroodstockDays) {
  PONDWATCH_NEED_DATA("feed/broodstock_meals.csv");
  const auto figures = evaluated_feed({data_path("feed/broodstock_meals.csv"), "--from", "2020-10-26"});
  for (const char* key : {"daily_totals", "summed_meals"}) {
    EXPECT_LT(feed_error_of(figures.at(key), "model"), std::min(9.0, feed_error_of(figures.at(key), "last_feeding")));
  }
}

}  // namespace
}  // namespace pondwatch::test
