#include "service/reports/crop_report.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "drivers/simulator/pond.hpp"
#include "service/reports/crop_table.hpp"
#include "service/store/import.hpp"
#include "tests/service/feeding/fed_pond.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// The start of one: a text, then numbers.
std::string table_row(std::string_view label, const std::vector<std::string>& numbers) {
  auto html = fmt::format("<tr><td>{}</td>", label);
  for (const auto& number : numbers) html += fmt::format(R"(<td class="number">{}</td>)", number);
  return html;
}

// A harvested crop of 20 days, with a cut meal and a corrected typo, then a second crop that is still running.
class StoredCrops : public ::testing::Test {
 protected:
  StoredCrops() {
    const auto start = pond.now.wall;
    pond.feeder_answers = true;
    pond.stock();
    pond.set_water(3.5);
    pond.run_for(12h);
    pond.set_water(6);
    pond.run_for(7 * 24h);
    pond.send({.id = "typo", .by = "<script>alert(1)</script>", .body = record::Weighing{120}});
    pond.correct("typo", record::Weighing{12});
    pond.enter(record::Mortality{2000});
    pond.run_for(start + 20 * 24h - pond.now.wall);
    pond.enter(record::Harvest{1440, 16, true});
    pond.run_for(24h);
    pond.feeder_answers = false;
    pond.stock(50'000, 3);
    pond.run_for(24h);

    const auto& species = pond.context().pond.species;
    const sim::PondSetup setup{species, sim::random_traits(species, sim::PondKind::aerated, 1), {}, {}, start};
    must(store::import_history(folder.path(), {"p1"}, sim::run_pond(setup, 20 * 24h, 2h, {}).readings, pond.now.wall));
    const auto database = store::open_for_writing(store::database_path(folder.path()));
    sqlite::Transaction transaction(*database);
    store::Changes{.meals = pond.stored.meals, .records = pond.stored.records}.write(*database);
    transaction.commit();
  }

  [[nodiscard]] Result<std::string> report(std::optional<int> crop, std::string_view language = "en") const {
    return crop_report_html(pond.context(), must(store::Reader::open(folder.path())), crop, Texts::in(language),
                            pond.now.wall);
  }

  FedPond pond;
  TempFolder folder;
};

TEST_F(StoredCrops, TheReportSumsUpTheFeedAndKeepsCorrections) {
  const auto html = must(report(1));
  EXPECT_THAT(html, HasSubstr(table_row("2026-03-01", {"45", "33.75", "33.75"})));
  EXPECT_THAT(html, HasSubstr(table_row("low oxygen", {"1", "-11.25"})));
  EXPECT_THAT(html, HasSubstr(" from the feed table</td>"));
  EXPECT_THAT(html, HasSubstr(table_row("the books", {"98,000", "+8.9%"}).substr(4)));
  EXPECT_THAT(html, HasSubstr("weighed 120 g"));
  EXPECT_THAT(html, HasSubstr("replaces typo"));
  EXPECT_THAT(html, HasSubstr("90.0%"));
  EXPECT_THAT(html, Not(HasSubstr("<script")));
  EXPECT_THAT(html, Not(HasSubstr("unconfirmed")));
  EXPECT_THAT(must(report(std::nullopt)), HasSubstr("10.5 kg ordered but unconfirmed"));
  EXPECT_THAT(must(report(1, "zh")), ::testing::AllOf(HasSubstr("溶氧偏低"), Not(HasSubstr("crop."))));
  EXPECT_TRUE(report(3).error().bad_input);
}

TEST_F(StoredCrops, TheTableHasARowForEachHarvestedCrop) {
  const auto rows = [&](bool running) {
    std::ostringstream out;
    const auto context = pond.context();
    must(write_crop_table(out, context.farm, context.feeding, must(store::Reader::open(folder.path())), std::nullopt,
                          running, pond.now.wall));
    return lines(out.str());
  };
  const auto finished = rows(false);
  ASSERT_EQ(finished.size(), 2);
  EXPECT_THAT(finished[1], ::testing::StartsWith("p1,1,2026-03-01,2026-03-21,20,100000,10,2000,"));
  EXPECT_THAT(finished[1], ::testing::EndsWith(",1440"));
  EXPECT_THAT(finished[1], Not(HasSubstr(",,")));
  EXPECT_EQ(rows(true).back(), "p1,2,2026-03-22,,1,50000,3,0,,10.5,,,100,,");
}

}  // namespace
}  // namespace pondwatch::test
