// Sessions, long form, and what loggers write while they start or fail.
#include "tests/service/files/fixtures.hpp"

namespace pondwatch::test {
namespace {

std::string sonde_session(std::string_view names, std::string_view rows) {
  return fmt::format(
      ",,MEAN VALUE:,4.4,NA\n,,STANDARD DEVIATION:,0.1,0.2\n\n,,SERIAL NUMBER:,21X01,21Y02\n"
      "Date (MM/DD/YYYY),Time (HH:mm:ss),Site Name,{}\n{}\n",
      names, rows);
}

TEST(Sessions, AreReadByTheirOwnHeaders) {
  const auto text =
      "sep=,\nSONDE EXPORT\n\nFILE CREATED:,3/20/2026 8:00:00 AM\n\n" +
      sonde_session("ODO mg/L,Temp °C", "3/14/2026,09:00:00,East,4.5,25\n") +
      sonde_session("Temp °C,ODO mg/L,pH", "3/14/2026,07:00:00,East,26,3.5,8\n3/14/2026,07:02:00,East,26,3.4,8\n") +
      sonde_session("ODO % sat,Temp °F", "3/14/2026,11:00:00,East,50,68\n");
  EXPECT_EQ(readings(text), "07:00 26 3.5 8|07:02 26 3.4 8|09:00 25 4.5 -|11:00 20 4.546 -");
  EXPECT_THAT(account(text),
              AllOf(HasSubstr("8 lines of headers and settings between 3 sessions"), HasSubstr("4 used; 0 left out")));
}

TEST(Sessions, MayBeJoinedFilesWithTitlesUnitsAndSerialNumbers) {
  EXPECT_EQ(readings("7450-1\nOS REV: 1.05\nTime (sec),T (deg C),DO (mg/l)\n1773468000,25,4\n"
                     "7450-1\nOS REV: 1.05\nTime (sec),T (deg C),DO (mg/l)\n1773468600,26,5\n"),
            "06:00 25 4 -|06:10 26 5 -");
  EXPECT_EQ(readings("time,temp,oxygen\nUTC,°C,mg/L\n2026-03-14 06:00,25,4\ntime,temp,oxygen\nUTC,°F,mg/L\n2026-03-14 "
                     "06:10,77,5\n"),
            "06:00 25 4 -|06:10 25 5 -");
  EXPECT_EQ(readings("time,DO (S/N 101),Temp (S/N 101)\n2026-03-14 06:00,4,25\ntime,DO (S/N 202),Temp (S/N "
                     "202)\n2026-03-14 06:10,5,26\n"),
            "06:00 25 4 -|06:10 26 5 -");
}

TEST(Sessions, LoseNoRowOfDataToTheHeaderAfterIt) {
  EXPECT_THAT(readings("Date,Time,DO\n2026-03-14,06:00,4\n,12:00,2.1\nDate,Time,DO\n2026-03-15,06:00,4\n"),
              HasSubstr("has no date beside it"));
  EXPECT_EQ(
      readings(
          "Date,DO,Temp\n14 Mar 2026 06:00,4,25\n14 Mar 2026 07:00,ERR,26\nDate,DO,Temp\n14 Mar 2026 08:00,5,27\n"),
      "06:00 25 4 -|07:00 26 - -|08:00 27 5 -");
  EXPECT_EQ(readings("By,time,do\nLi,2026-03-14 06:00,4\nMax,2026-03-14 07:00,1.9\n"), "06:00 - 4 -|07:00 - 1.9 -");
}

TEST(Sessions, MayEndInATableOfNotes) {
  const auto* text = "time,temp,do,pH (std units)\n2026-03-14 06:00,25,4,8\nLog Notes\n2026-03-14 05:59,Started\n";
  EXPECT_EQ(readings(text), "06:00 25 4 8");
  EXPECT_THAT(account(text), HasSubstr("row 3 and 1 more"));
}

TEST(Sessions, StopAtAHeaderThatMeansSomethingElse) {
  EXPECT_THAT(
      readings("time,do,temp\n2026-03-14 06:00,4,25\n2026-03-14 06:10,4,25\nstamp,wind,rain\n2026-03-14 06:20,9,20\n"),
      HasSubstr("row 4 has words"));
  EXPECT_THAT(readings("Time GMT+8,do,temp\n2026-03-14 06:00,4,25\nTime GMT+7,do,temp\n2026-03-14 06:20,5,25\n"),
              HasSubstr("session that begins in row 4"));
}

constexpr std::string_view entity_history =
    "entity_id,state,last_changed\nsensor.tank_do,6.2,2026-03-14T06:00:00Z\nsensor.tank_do,unknown,2026-03-14T06:05:"
    "00Z\n"
    "sensor.tank_do,5.9,2026-03-14T06:10:00Z\nsensor.outdoor_temperature,11,2026-03-14T06:00:00Z\n"
    "sensor.tank_ph,7.4,2026-03-14T06:01:00Z\nsensor.tank_temperature,22,2026-03-14T06:00:00Z\n";

TEST(LongForm, PutsEachValueInItsPlace) {
  const auto* expected = "06:00 22 6.2 -|06:01 - - 7.4|06:10 - 5.9 -";
  EXPECT_EQ(readings(entity_history), expected);
  EXPECT_EQ(readings(entity_history, {.columns = {"do_mg_l=state"}}), expected);
  EXPECT_THAT(account(entity_history),
              AllOf(HasSubstr("\"unknown\" in row 3"), HasSubstr("not used: \"sensor.outdoor_temperature\""),
                    HasSubstr("6 in the file; 4 used; 2 left out")));
  for (const auto* text :
       {"time,Parameter,Value,Unit\n2026-03-14 06:00,Oxygen,55,%\n2026-03-14 06:00,Oxygen,4.5,mg/L\n2026-03-14 "
        "06:00,Temperature,77,°F\n",
        "#datatype,string,long,dateTime:RFC3339,double,string\n,result,table,_time,_value,_field\n"
        ",_result,0,2026-03-14T06:00:00Z,4.5,oxygen\n,_result,1,2026-03-14T06:00:00Z,25,temp\n",
        "Zeit;Größe;Messwert\n14.03.2026 06:00;Sauerstoff;4,5\n14.03.2026 06:00;Temperatur;25,0\n"}) {
    EXPECT_EQ(readings(text), "06:00 25 4.5 -") << text;
  }
}

TEST(LongForm, AsksWhereItHoldsSeveralPondsOrUnknownNames) {
  const auto two = std::string(entity_history) + "sensor.pond_2_oxygen,3,2026-03-14T06:00:00Z\n";
  EXPECT_THAT(readings(two), HasSubstr("ambiguous"));
  EXPECT_THAT(readings(two, {.columns = {"do_mg_l=sensor.pond_2_oxygen"}}), testing::StartsWith("06:00 22 3 -"));
  EXPECT_THAT(readings("key,value,time\np1_temp,24,1773468000\np2_water_temp,28,1773468000\n"), HasSubstr("ambiguous"));
  EXPECT_EQ(readings("key,value,unit,time\ndo,4,mg/L,1773468000\ndo,5,,1773468600\n"), "06:00 - 4 -|06:10 - 5 -");
  const auto* unknown =
      "entity_id,state,last_changed\nsensor.a,4.5,2026-03-14T06:00:00Z\nsensor.b,25,2026-03-14T06:01:00Z\n";
  EXPECT_THAT(readings(unknown, {.columns = {"do_mg_l=state"}}),
              AllOf(HasSubstr("several things"), HasSubstr("\"sensor.b\"")));
  EXPECT_EQ(readings(unknown, {.columns = {"do_mg_l=sensor.a"}}), "06:00 - 4.5 -");
  EXPECT_EQ(readings("time,tank,key,value\n2026-03-14 06:00,a,do,4\n2026-03-14 06:00,b,do,5\n2026-03-14 06:00,b,ph,8\n",
                     {.pond = "b"}),
            "06:00 - 5 8");
}

TEST(StartUpRows, AreLeftOutCountedAndNamed) {
  const auto* text =
      "Timestamp(UTC),Record Type,Oxygen,Temperature,Time\nundefined,Undefined Record,,,\n"
      "40s after startup (time not set),Temperature,,19.5,\n2026-03-14 06:00:00,Temperature,,12.5,\n"
      "2026-03-14 06:00:00,Oxygen,8.1,,\n2026-03-14 06:10:00,Oxygen,#DIV/0!,,\n2026-03-14 06:20:00,Oxygen,E07,,\n"
      "2026-03-14 06:21:00,Time Set,,,20000101\n0000-00-00 00:00:00,Oxygen,7,,\n";
  EXPECT_EQ(readings(text), "06:00 12.5 8.1 -");
  EXPECT_THAT(account(text),
              AllOf(HasSubstr("3 cells without a time"), HasSubstr("\"#DIV/0!\" in row 6, \"E07\" in row 7"),
                    HasSubstr("8 in the file; 2 used; 6 left out: 3 without a time, 3 without a value")));
  EXPECT_EQ(readings("time,do,temp\n20000,9,20\nRestarted,watchdog\n1773468000,4,25\n"), "06:00 25 4 -");
}

TEST(StartUpRows, DoNotExcuseATimeInAnotherForm) {
  std::string text = "time,do\n2026-03-14 6+30,4\n2026-03-14 05:00,5\n";
  EXPECT_THAT(readings(text), AllOf(HasSubstr("row 2"), HasSubstr("--date-format")));
  for (int minute = 0; minute < 60; ++minute) text += fmt::format("2026-03-14 07:{:02},5\n", minute);
  EXPECT_THAT(account(text), HasSubstr("\"2026-03-14 6+30\" in row 2"));
  EXPECT_THAT(readings("time,do\nboot,4\nboot,5\n"), HasSubstr("row 2"));
}

}  // namespace
}  // namespace pondwatch::test
