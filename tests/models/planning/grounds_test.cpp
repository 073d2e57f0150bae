#include "models/planning/grounds.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "proto/base/random.hpp"
#include "service/workbench/planning/grounds_map.hpp"

namespace pondwatch::planning {
namespace {

using testing::ElementsAre;

GroundsTable one_factor(FactorKind kind, const Column& values) { return {{"factor"}, {kind}, {values}}; }

TEST(Grounds, TheTopThirdOfEachMonthIsCentralOnceZerosAreDropped) {
  auto table = one_factor(FactorKind::plain, Column(12, 1));
  table.years = {1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2};
  table.months = {5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 6, 6};
  table.outcomes = {10, 0, 50, 30, 40, blank, 20, 1, 3, 2, 99, 98};
  EXPECT_THAT(label_grounds(table).outcomes, ElementsAre(0, 1, 0, 0, 0, 0, 1, 0, 0, 0));
}

TEST(Grounds, SetsAreSummedByCellAndMonth) {
  auto logbook = one_factor(FactorKind::plain, {20, 22, 30, 40});
  logbook.years = logbook.months = Column(4, 1);
  logbook.latitudes = {-11, -14.9, -11, -11};
  logbook.longitudes = {-179, 184, 179, 179};
  snap_to_cells(logbook, 5);
  const auto cells = catch_rates(logbook, {100, 500, 40, 7}, {1000, 3000, 2000, 0});
  EXPECT_THAT(cells.longitudes, ElementsAre(177.5, 182.5));
  EXPECT_THAT(cells.latitudes, ElementsAre(-12.5, -12.5));
  EXPECT_THAT(cells.outcomes, ElementsAre(20, 150));
  EXPECT_THAT(cells.columns[0], ElementsAre(30, 21));
}

std::map<int, float> encoded_bins(FactorKind kind, const GroundsSettings& settings, double value) {
  const auto encoder = GroundsEncoder::fit(one_factor(kind, {0, 25}), settings);
  std::vector<float> input(encoder.inputs());
  encoder.encode(encoder.bins(Column{value}), input);
  std::map<int, float> set;
  for (int bin = 0; bin < grounds_bins; ++bin) {
    if (input[bin] != 0) set[bin] = input[bin];
  }
  return set;
}

TEST(Grounds, EncodesABinAndItsNeighbours) {
  using Bins = std::map<int, float>;
  EXPECT_EQ(encoded_bins(FactorKind::plain, {}, 10.5), (Bins{{8, 0.2F}, {9, 0.5F}, {10, 1}, {11, 0.5F}, {12, 0.2F}}));
  EXPECT_EQ(encoded_bins(FactorKind::plain, {}, 1e9), (Bins{{22, 0.2F}, {23, 0.5F}, {24, 1}}));
  EXPECT_EQ(encoded_bins(FactorKind::plain, {.soft = false}, 10.5), (Bins{{10, 1}}));
  EXPECT_EQ(encoded_bins(FactorKind::month, {.month_circle = true}, 12),
            (Bins{{9, 0.2F}, {10, 0.5F}, {11, 1}, {0, 0.5F}, {1, 0.2F}}));
  EXPECT_EQ(encoded_bins(FactorKind::plain, {}, blank).size(), grounds_bins);
}

TEST(Grounds, LongitudesKeepTheirOrderAcrossAnyMeridian) {
  SeededRandom random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const double west = random.uniform(-180, 180);
    const double convention = trial % 2 == 0 ? 0 : 180;
    Column longitudes;
    for (const int east : {0, 30, 50, 100}) longitudes.push_back(longitude_near(west + east, convention));
    const auto encoder = GroundsEncoder::fit(one_factor(FactorKind::longitude, longitudes), {});
    std::vector<int> bins;
    for (const double longitude : longitudes) bins.push_back(encoder.bins(Column{longitude - 360})[0]);
    ASSERT_THAT(bins, ElementsAre(0, 7, 12, 24)) << west;
  }
}

TEST(GroundsMap, GeoJsonStaysWithinTheMeridianAndCutsACellAstrideIt) {
  const auto map =
      nlohmann::json::parse(grounds_geojson({{-10, 177.5}, {-10, 182.5}, {-10, 180, 2025, 1, 1, true}}, 5));
  const auto& features = map["features"];
  EXPECT_EQ(features[0]["geometry"]["coordinates"].dump(),
            "[[[175.0,-12.5],[180.0,-12.5],[180.0,-7.5],[175.0,-7.5],[175.0,-12.5]]]");
  EXPECT_EQ(features[1]["geometry"]["coordinates"][0][0][0], -180);
  EXPECT_EQ(features[2]["geometry"]["type"], "MultiPolygon");
  EXPECT_EQ(features[2]["geometry"]["coordinates"].dump(),
            "[[[[177.5,-12.5],[180.0,-12.5],[180.0,-7.5],[177.5,-7.5],[177.5,-12.5]]],"
            "[[[-180.0,-12.5],[-177.5,-12.5],[-177.5,-7.5],[-180.0,-7.5],[-180.0,-12.5]]]]");
  EXPECT_EQ(features[2]["properties"]["prediction"], 1);
}

TEST(GroundsMap, CellsOnEitherSideOfTheMeridianTouch) {
  const auto svg = grounds_svg({{-12.5, 177.5}, {-12.5, -177.5}}, 5);
  EXPECT_THAT(svg, testing::ContainsRegex(R"(x="150.0" y="150.0" width="300.0"[^<]*<title>12.5°S 177.5°E)"));
  EXPECT_THAT(svg, testing::ContainsRegex(R"(x="450.0" y="150.0" width="300.0"[^<]*<title>12.5°S 177.5°W)"));
}

}  // namespace
}  // namespace pondwatch::planning
