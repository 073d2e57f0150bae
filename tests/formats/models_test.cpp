#include "proto/base/strings.hpp"
#include "service/learning/registry.hpp"
#include "tests/formats/stored_farm.hpp"

namespace pondwatch::test {
namespace {

TEST_F(Format1, TableModelsPredictWhatTheyDid) {
  for (const std::string model : {"feed", "bloom", "yield", "yield-published", "grounds"}) {
    const auto kind = model.substr(0, model.find('-'));
    const auto expected = lines(contents(folder_ / "expected" / ("predict-" + model + ".csv")));
    const auto actual = lines(output_of(
        {"predict", kind, folder_ / "models" / (kind + ".csv"), "--model", folder_ / "models" / (model + ".json")}));
    ASSERT_EQ(actual.size(), expected.size()) << model;
    for (std::size_t row = 0; row < expected.size(); ++row) {
      SCOPED_TRACE(fmt::format("{}: {}", model, actual[row]));
      const auto expected_cells = split(expected[row], ',');
      const auto cells = split(actual[row], ',');
      ASSERT_GE(cells.size(), expected_cells.size());
      for (std::size_t column = 0; column < expected_cells.size(); ++column) {
        if (const auto number = parse_finite(expected_cells[column])) {
          // Another processor rounds differently.
          EXPECT_NEAR(parse_finite(cells[column]).value(), *number, std::abs(*number) * 1e-4);
        } else {
          EXPECT_EQ(cells[column], expected_cells[column]);
        }
      }
    }
  }
}

TEST_F(Format1, TheAlertModelForecastsWhatItDid) {
  Json hourly;
  for (const auto& line :
       lines(output_of({"replay", folder_ / "models/water.csv", "--model", data_ / "models/alert-0001.json"}))) {
    const auto message = Json::parse(line);
    if (!message.value("topic", "").ends_with("/state")) continue;
    if (message["payload"].value("time", "").ends_with(":02:00Z")) hourly.push_back(message["payload"]);
  }
  expect_json(hourly, expected_json("forecasts.json").at("states"), 0.011);
}

TEST_F(Format1, TheModelIndexNamesTheFarmsOwnModel) {
  const auto registry = must(ModelRegistry::read(data_));
  const auto installed = parse_rfc3339("2026-12-31T18:04:15.498Z");
  EXPECT_EQ(registry.last_run(), installed);
  const auto& versions = registry.versions(ModelKind::alert);
  EXPECT_EQ(versions.last_number, 1);
  EXPECT_EQ(versions.rejected_until, std::nullopt);
  ASSERT_EQ(versions.models.size(), 1U);
  const auto& model = versions.models.front();
  EXPECT_EQ(model.name, "farm-alert-ee7d10a9");
  EXPECT_EQ(model.installed, installed);
  EXPECT_EQ(rfc3339(model.trained_until), "2026-01-13T00:00:00Z");
  EXPECT_EQ(rfc3339(model.judged_until), "2026-01-17T00:00:00Z");
  EXPECT_THAT(model.evidence, testing::StartsWith("do_mg_l won, with loss 0.276 against 0.965"));
  EXPECT_EQ(versions.last_outcome, "farm-alert-ee7d10a9 replaces covbilstm-builtin-1: " + model.evidence);
  EXPECT_EQ(registry.model_file(ModelKind::alert, model.number), data_ / "models/alert-0001.json");
  EXPECT_THAT(registry.versions(ModelKind::feed).models, testing::IsEmpty());
  EXPECT_THAT(registry.versions(ModelKind::feed).last_outcome, testing::StartsWith("builtin-feed-1 stays"));
}

}  // namespace
}  // namespace pondwatch::test
