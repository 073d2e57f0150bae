#include <gmock/gmock.h>

#include <random>

#include "proto/settings/farm.hpp"
#include "proto/settings/toml_limits.hpp"

namespace pondwatch {
namespace {

using testing::HasSubstr;

// The pattern so many times, with its number for {0}.
std::string numbered(std::string_view pattern, int count) {
  std::string text;
  for (int number = 0; number < count; ++number) text += fmt::format(fmt::runtime(pattern), number);
  return text;
}

std::string limit_passed(std::string_view toml) {
  const auto fits = check_toml_limits(toml);
  return fits ? "" : fits.error().message;
}

std::string farm_refusal(const std::string& rest) {
  const auto read = Section::parse("[farm]\nid = 'f'\n" + rest).and_then([](const Section& root) {
    read_farm_settings(root);
    return root.finish();
  });
  return read ? "" : read.error().message;
}

const std::string a_pond = "[[ponds]]\nid = 'p{0}'\nspecies = 'whiteleg_shrimp'\n";

TEST(TomlLimits, AKeyOfTooManyPartsIsRefusedWhereverItStands) {
  for (const auto* part : {"a.", "'a' . ", R"("\"".)", "1."}) {
    for (const auto* place : {"{}z = 1", "[{}z]", "[[{}z]]", "x = {{ {}z = 1 }}", "x = [\n{{ y = 1.5, {}z = 1 }}]"}) {
      const auto with_parts = [&](int parts) { return fmt::format(fmt::runtime(place), numbered(part, parts - 1)); };
      EXPECT_TRUE(Section::parse(with_parts(16))) << with_parts(16);
      EXPECT_THAT(limit_passed(with_parts(17)), HasSubstr("at most 16 dotted parts")) << with_parts(17);
    }
  }
  EXPECT_EQ(farm_refusal(numbered("a.", 100'000) + "z = 1"),
            "config.toml: line 3: a key may have at most 16 dotted parts");
}

TEST(TomlLimits, StringsCommentsAndNumbersNeitherCountNorHideAKey) {
  const auto noise = numbered(".[{{", 20);
  const std::vector<std::string> values{"'" + noise + "\\'",
                                        "\"\\\"" + noise + "\\\\\"",
                                        "''",
                                        "\"\"",
                                        "'''\n" + noise + "''x'''''",
                                        "\"\"\"\\\n\\\"\"\"" + noise + "\"\"\"\"",
                                        "1 # ''' \" " + noise,
                                        "'#'",
                                        "[" + numbered("1.5,\n", 20) + "]",
                                        "{ a.b = [{}, 07:32:00.5], c = {} }"};
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string toml;
    for (int key = 0; key < 4; ++key) toml += fmt::format("k{} = {}\n", key, values[random() % values.size()]);
    ASSERT_TRUE(Section::parse(toml)) << toml;
    ASSERT_THAT(limit_passed(toml + numbered("a.", 16) + "z = 1"), HasSubstr("dotted parts")) << toml;
  }
}

TEST(TomlLimits, DepthTablesAndValuesAreCounted) {
  EXPECT_TRUE(Section::parse("x = " + std::string(16, '[') + std::string(16, ']')));
  EXPECT_THAT(limit_passed("x = " + std::string(17, '[')), HasSubstr("at most 16 deep"));
  EXPECT_THAT(limit_passed("x = " + numbered("{{ a = ", 17)), HasSubstr("at most 16 deep"));
  EXPECT_EQ(limit_passed(numbered("[[a]]\n", 100'000)), "");
  EXPECT_EQ(limit_passed(numbered("[a.b]\n", 50'001)), "line 50001: a file may hold at most 100000 tables");
  EXPECT_EQ(limit_passed("x = [" + std::string(499'998, ',')), "");
  EXPECT_THAT(limit_passed("x = [" + std::string(499'999, ',')), HasSubstr("at most 500000 values"));
}

TEST(SettingsLimits, EachIsNamed) {
  const auto pond = numbered(a_pond, 1);
  EXPECT_THAT(farm_refusal(numbered("[[ponds]]\n", 20'001)), HasSubstr("ponds: may have at most 20000 entries"));
  EXPECT_THAT(farm_refusal(pond + "meals = [" + numbered("'06:00',", 2001) + "]"), HasSubstr("at most 2000 entries"));
  EXPECT_THAT(farm_refusal(pond + "survival = [" + numbered("[{0}, 90],", 2001) + "]"), HasSubstr("at most 2000"));
  EXPECT_THAT(farm_refusal(pond + "meals = ['" + std::string(4097, ':') + "']"), HasSubstr("at most 4096 bytes"));
  EXPECT_THAT(farm_refusal("data_dir = '" + std::string(4097, 'd') + "'"), HasSubstr("at most 4096 bytes"));
  EXPECT_EQ(farm_refusal(pond + "name = '" + std::string(256, 'n') + "'"), "");
  EXPECT_THAT(farm_refusal(pond + "name = '" + std::string(257, 'n') + "'"), HasSubstr("at most 256 bytes"));
  EXPECT_THAT(farm_refusal(numbered("[species.s{0}]\n", 201)), HasSubstr("limit of 200 names"));
  EXPECT_THAT(farm_refusal(numbered("[[programmes.p{0}]]\n", 2001)), HasSubstr("limit of 2000 names"));
  EXPECT_THAT(farm_refusal("[species." + std::string(129, 's') + "]"), HasSubstr("at most 128 bytes"));
}

TEST(SettingsLimits, ALongTableIsNotCopiedIntoPondsWithoutEnd) {
  const auto species = "[species.whiteleg_shrimp]\nfeed_table = [" + numbered("[{0}, 3],", 2000) + "]\nsurvival = []\n";
  EXPECT_EQ(farm_refusal(species + numbered(a_pond, 500)), "");
  EXPECT_THAT(farm_refusal(species + numbered(a_pond, 501)), HasSubstr("limit of 1000000 meal times and rows"));
}

TEST(SettingsLimits, TenThousandPondsAreAllowed) {
  EXPECT_EQ(farm_refusal(numbered(a_pond + "meals = ['06:00', '18:00']\n", 10'000)), "");
}

}  // namespace
}  // namespace pondwatch
