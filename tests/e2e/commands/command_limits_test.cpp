#include "drivers/feeder/dose_log.hpp"
#include "drivers/transport/checksummed_text.hpp"
#include "tests/e2e/commands/served_farm.hpp"

namespace pondwatch::test {
namespace {

using testing::HasSubstr;
using CommandLimits = ServedFarm;

TEST_F(CommandLimits, NoCommandPrintsWhatATerminalWouldObey) {
  start({.pond_keys = R"(name = "a\u009b\u001b\u202eb")"});
  send("telemetry", R"({"sensor":"s\u202e","do_mg_l":1.5})");
  ASSERT_TRUE(eventually_prints({"export", "readings"}, R"(s\u202e)"));
  const std::string right_to_left{'\xe2', '\x80', '\xae'};
  std::string printed;
  for (const auto& arguments : std::vector<Arguments>{{"status"}, {"export", "alerts"}, {"check", "\xc2\x9b"}}) {
    const auto result = command(arguments);
    printed += result.out + result.err;
  }
  EXPECT_THAT(printed, HasSubstr(R"(\u202eb)"));
  EXPECT_THAT(printed, HasSubstr(R"(\u009b)"));
  for (const auto* raw : {"\xc2\x9b", "\x1b", right_to_left.c_str()})
    EXPECT_THAT(printed, testing::Not(HasSubstr(raw)));
}

TEST_F(CommandLimits, TooManyContactsOrWildcardSourcesAreRefused) {
  std::string contacts;
  std::string sources;
  for (int number = 0; number < 1001; ++number) {
    contacts += "[[notify.contacts]]\n";
    sources += fmt::format("[[sources]]\npond = 'p1'\nformat = 'tasmota'\ntopic = 'tele/{}/+'\n", number);
  }
  configure({.extra = contacts});
  EXPECT_THAT(command({"check"}).err, HasSubstr("contacts: may have at most 1000 entries"));
  configure({.extra = sources});
  EXPECT_THAT(command({"check"}).err, HasSubstr("at most 1000 sources"));
}

TEST_F(CommandLimits, ADeepIndexOfModelsOrDoseLogIsDamage) {
  const auto deep = R"({"format":)" + std::string(400'000, '[') + std::string(400'000, ']') + "}";
  configure({});
  folder_.write("data/models/index.json", deep);
  const auto listed = command({"model", "list"});
  EXPECT_THAT(listed.out + listed.err, HasSubstr("limit of 16 levels"));
  EXPECT_FALSE(must(parse_dose_log(with_checksum(deep))));
}

}  // namespace
}  // namespace pondwatch::test
