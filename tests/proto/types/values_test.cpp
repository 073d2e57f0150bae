#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

#include "proto/base/strings.hpp"
#include "proto/types/history.hpp"
#include "proto/types/reading.hpp"
#include "proto/types/species.hpp"

namespace pondwatch {

TEST(Time, WritingThenReadingGivesTheSameMoment) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const auto time = from_epoch_ms(static_cast<std::int64_t>(random() % 8'000'000'000'000));
    ASSERT_EQ(parse_rfc3339(rfc3339(time)), time);
  }
}

TEST(Time, OffsetsAndLongFractionsAreRead) {
  EXPECT_EQ(rfc3339(*parse_rfc3339("2026-03-02T02:34:10.123456789+05:30")), "2026-03-01T21:04:10.123Z");
  for (const auto* text : {"2026-03-01T21:04:10", "2026-02-30T00:00:00Z", "2026-03-01T24:00:00Z", "2026-03-01", ""}) {
    EXPECT_FALSE(parse_rfc3339(text)) << text;
  }
}

TEST(Time, AReadingOnTheBoundaryBelongsToTheNextSample) {
  EXPECT_EQ(rfc3339(sample_end(*parse_rfc3339("2026-03-01T21:04:00Z"))), "2026-03-01T21:06:00Z");
  EXPECT_EQ(rfc3339(sample_end(*parse_rfc3339("2026-03-01T21:03:59.999Z"))), "2026-03-01T21:04:00Z");
}

TEST(Strings, OnlyWholeFiniteNumbersParse) {
  EXPECT_EQ(parse_finite(" +7.5 "), 7.5);
  for (const auto* text : {"nan", "inf", "1e999", "7.5x", "", "+-1"}) EXPECT_FALSE(parse_finite(text)) << text;
}

TEST(Strings, PrintableTextIsStableAndHasNoControlCharacters) {
  EXPECT_EQ(printable("溶解氧\n\xff"), "溶解氧??");
  // A C1 control, an overlong "/", a surrogate, a code beyond Unicode, and a character cut short.
  EXPECT_EQ(printable("\xc2\x9b \xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe6\xba"), "?? ?? ??? ???? ??");
  std::mt19937 random(2);
  for (int i = 0; i < 500; ++i) {
    std::string bytes(random() % 40, ' ');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const auto text = printable(bytes);
    ASSERT_EQ(printable(text), text);
    ASSERT_EQ(text.find_first_of("\n\r\x1b"), std::string::npos);
  }
}

TEST(Bands, AValueOnALimitHasNotPassedIt) {
  const auto bands = find_species("whiteleg_shrimp")->bands;
  EXPECT_EQ(bands[Quantity::oxygen].level(3), Level::medium);
  EXPECT_EQ(bands[Quantity::oxygen].level(2.99), Level::severe);
  EXPECT_EQ(bands[Quantity::oxygen].level(4.3, 0.3), Level::light);
  EXPECT_EQ(bands[Quantity::ph].level(9.6), Level::severe);
  EXPECT_EQ(bands[Quantity::ph].level(8), Level::none);
}

TEST(FeedTables, ShrimpInterpolateAndTilapiaStep) {
  EXPECT_DOUBLE_EQ(*find_species("whiteleg_shrimp")->feed_table.percent_per_day(12.5), 4.15);
  EXPECT_DOUBLE_EQ(*find_species("nile_tilapia")->feed_table.percent_per_day(199), 3.5);
  EXPECT_FALSE(find_species("rainbow_trout")->feed_table.percent_per_day(100));
}

TEST(Screening, SentinelsAndResetsBecomeFaultsButRealZeroOxygenStays) {
  const auto kept = [](Values values) {
    Reading reading{.values = values};
    screen(reading);
    return reading.values;
  };
  EXPECT_EQ(kept({{85, -1, 7.9}}), (Values{{std::nullopt, std::nullopt, 7.9}}));
  EXPECT_EQ(kept({{0, 0, 0}}), Values{});
  EXPECT_EQ(kept({{0, 0, 8.1}}), (Values{{std::nullopt, std::nullopt, 8.1}}));
  EXPECT_EQ(kept({{28, 0, 7.9}}), (Values{{28, 0, 7.9}}));
  EXPECT_EQ(kept({{28, 0, 0}}), (Values{{28, 0}}));  // A dead pH probe hides no oxygen alarm.
}

TEST(WaterHistory, AgreesWithAPlainMapUnderRandomWrites) {
  std::mt19937 random(3);
  WaterHistory history;
  std::map<Time, double> expected;
  auto newest = sample_end(*parse_rfc3339("2026-03-01T00:00:00Z"));
  for (int i = 0; i < 3000; ++i) {
    const auto time = newest + (static_cast<int>(random() % 200) - 150) * sample_period;
    newest = std::max(newest, time);
    history.set(time, Quantity::oxygen, expected[time] = static_cast<double>(random() % 20));
    const auto asked = newest - static_cast<int>(random() % 2500) * sample_period;
    const bool known = expected.contains(asked) && newest - asked < WaterHistory::span;
    ASSERT_EQ(history.at(asked, Quantity::oxygen), known ? std::optional(expected[asked]) : std::nullopt);
    std::array<float, 3> copied{};
    history.copy(asked, Quantity::oxygen, copied);
    ASSERT_EQ(std::isnan(copied.back()), !known);
  }
}

TEST(WaterHistory, KeepsStepsOfEverySizeExactlyAndACopyStaysAsItWas) {
  std::mt19937 random(4);
  WaterHistory history;
  std::map<std::pair<Time, Quantity>, double> expected;
  auto newest = sample_end(*parse_rfc3339("2026-03-01T00:00:00Z"));
  PerQuantity<int> steps;
  for (int i = 1; i <= 6000; ++i) {
    newest += (i % 2000 == 500 ? i / 2 : 1) * sample_period;
    for (const auto quantity : forecast_quantities) {
      steps[quantity] += static_cast<int>(random() % 281) - 140;
      if (random() % 9 > 0) history.set(newest, quantity, expected[{newest, quantity}] = steps[quantity] / 500.0);
    }
    if (i % 700 != 0) continue;
    const auto kept = history;
    history.set(newest - 30h, Quantity::ph, 7);
    for (const auto quantity : forecast_quantities) {
      std::vector<float> copied(WaterHistory::span / sample_period);
      kept.copy(newest, quantity, copied);
      auto time = newest - WaterHistory::span;
      for (const float value : copied) {
        const auto found = expected.find({time += sample_period, quantity});
        ASSERT_TRUE(found == expected.end() ? std::isnan(value) : value == static_cast<float>(found->second)) << i;
      }
    }
    expected[{newest - 30h, Quantity::ph}] = 7;
  }
}

}  // namespace pondwatch
