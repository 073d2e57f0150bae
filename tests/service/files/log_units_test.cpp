#include "tests/service/files/fixtures.hpp"

namespace pondwatch::test {
namespace {

double first_oxygen(std::string_view text, const ReadOptions& options = {}) {
  for (const auto& row : must(try_water_log(text, options)).rows.all()) {
    if (row.values[Quantity::oxygen]) return *row.values[Quantity::oxygen];
  }
  return -1;
}

ReadOptions in_pond(std::string_view species, std::optional<double> salinity_ppt = {}, double altitude_m = 0) {
  return {.water = logged_water({.species = must(find_species(species)), .salinity_ppt = salinity_ppt}, altitude_m)};
}

TEST(LogUnits, AreReadFromCellsHeadersAndTheOption) {
  for (const auto* text : {"time,Temperature,Oxygen\n2026-03-14 06:00,25.0 °C,4.50 mg/L\n",
                           "time;Temperature;Oxygen\n2026-03-14 06:00;77,0\u00A0℉;4,5ppm\n",
                           "time,Temperature,Oxygen\n2026-03-14 06:00,25\xB0"
                           "C,4500 µg/L\n",
                           "time,Temp (K),DO [ppb]\n2026-03-14 06:00,298.15,4500\n"}) {
    EXPECT_EQ(readings(text), "06:00 25 4.5 -") << text;
  }
  EXPECT_EQ(readings("time,temp\n2026-03-14 06:00,77\n", {.units = {"temp=F"}}), "06:00 25 - -");
  EXPECT_THAT(readings("time,temp\n2026-03-14 06:00,77\n", {.units = {"temp=kg"}}), HasSubstr("is not C, F or K"));
  EXPECT_THAT(account("time,temp,DO (mg/L),battery\n2026-03-14 06:00,25,4,3.3\n"),
              AllOf(HasSubstr("\"temp\", taken to be in °C"), HasSubstr("\"DO (mg/L)\", in mg/L"),
                    HasSubstr("not used: \"battery\"")));
}

TEST(LogUnits, ATemperatureThatCouldBeFahrenheitStops) {
  const auto log_of = [](double low, double high) {
    return fmt::format("time,temp\n2026-03-14 06:00,{}\n2026-03-14 07:00,{}\n2026-03-14 08:00,{}\n", low, high, high);
  };
  EXPECT_THAT(readings(log_of(77, 78)), HasSubstr("--unit temperature_c=F"));
  EXPECT_THAT(readings(log_of(41, 46)), HasSubstr("--unit temperature_c=F"));
  EXPECT_THAT(readings(log_of(41, 46), {.units = {"temperature_c=C"}}), testing::StartsWith("06:00 41"));
  // A heat wave for shrimp, and a winter under ice for trout.
  EXPECT_THAT(readings(log_of(33, 34), in_pond("whiteleg_shrimp")), testing::StartsWith("06:00 33"));
  EXPECT_THAT(readings(log_of(33, 34), in_pond("rainbow_trout")), HasSubstr("Fahrenheit"));
  EXPECT_THAT(readings(log_of(24, 26), in_pond("rainbow_trout")), testing::StartsWith("06:00 24"));
}

// Water at 30 °C holds 7.56 mg/L if fresh, and 6.41 at 30 ppt (Benson and Krause).
TEST(LogUnits, APercentageIsConvertedAsAProbesIs) {
  const auto* text = "time,temp,DO %\n2026-03-14 06:00,30,50\n";
  EXPECT_NEAR(first_oxygen(text, in_pond("nile_tilapia", 0)), 3.78, 0.01);
  EXPECT_NEAR(first_oxygen(text, in_pond("whiteleg_shrimp", 30)), 3.2, 0.01);
  EXPECT_NEAR(first_oxygen(text, in_pond("rainbow_trout", 0, 2000)), 2.95, 0.03);
  EXPECT_NEAR(first_oxygen("time,temp,sal,Oxygen\n2026-03-14 06:00,30,30,50%\n", in_pond("whiteleg_shrimp", 5)), 3.2,
              0.01);
  EXPECT_NEAR(first_oxygen("time,temp,DO\n2026-03-14 05:00,20,\n2026-03-14 06:00,,50\n2026-03-14 06:01,30,\n",
                           {.units = {"do=%"}}),
              3.78, 0.01);
  EXPECT_NEAR(first_oxygen("time,temp,DO (% air sat)\n2026-03-14 06:00,30,50\n"), 3.78, 0.01);
  EXPECT_THAT(readings("time,DO %,pH\n2026-03-14 06:00,50,8\n"), HasSubstr("takes a water temperature"));
  EXPECT_THAT(account(std::string(text) + "2026-03-14 12:00,,60\n"),
              HasSubstr("1 value of % saturation without a temperature"));
  EXPECT_THAT(readings("time,DO\n2026-03-14 06:00,38\n2026-03-14 07:00,41\n"), HasSubstr("--unit do_mg_l=%"));
}

TEST(LogUnits, AMetersOwnMilligramsStandUnlessItTookASaltyPondForFresh) {
  const auto* fresh_meter = "time,temp,DO %,DO mg/L\n2026-03-14 06:00,30,50,3.78\n";
  EXPECT_EQ(first_oxygen(fresh_meter, in_pond("whiteleg_shrimp")), 3.78);
  EXPECT_EQ(first_oxygen(fresh_meter, in_pond("rainbow_trout", 0, 2000)), 3.78);
  EXPECT_NEAR(first_oxygen(fresh_meter, in_pond("whiteleg_shrimp", 30)), 3.2, 0.01);
  EXPECT_EQ(first_oxygen("time,temp,DO %,DO mg/L\n2026-03-14 06:00,30,50,3.22\n", in_pond("whiteleg_shrimp", 30)),
            3.22);
}

TEST(LogUnits, NoOxygenColumnIsLeftOutInSilence) {
  for (const auto* heading :
       {"DO min", "Oxygen (µmol/L)", "OD", "Oxig.", "POND DO MORNING", "Οξυγόνο (mg/L)", "Oksijen mg/L", "% Sat"}) {
    const auto text = fmt::format("time,temp,{}\n2026-03-14 06:00,25,4\n", heading);
    EXPECT_THAT(readings(text), AllOf(HasSubstr("column 3"), HasSubstr("--column do_mg_l="))) << heading;
    EXPECT_EQ(readings(text, {.columns = {"do_mg_l="}}), "06:00 25 - -") << heading;
  }
  EXPECT_THAT(readings("time,temp,do\n2026-03-14 06:00,25,low\n"), HasSubstr("\"low\" is not a number"));
  EXPECT_THAT(readings("time,temp,do\n2026-03-14 06:00,25,4 mV\n"), HasSubstr("\"4 mV\" is not a number"));
  EXPECT_THAT(readings("time,North DO,South DO (mg/L)\n2026-03-14 06:00,4,5\n"), HasSubstr("ambiguous"));
  EXPECT_EQ(readings("time,DO,DO (mg/L),TDS (mg/L)\n2026-03-14 06:00,64,5,300\n"), "06:00 - 5 -");
}

}  // namespace
}  // namespace pondwatch::test
