#include "service/workbench/learning/evaluation_report.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <sstream>

#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

TEST(EvaluationReport, OneFillingGivesTextJsonAndAPage) {
  EvaluationReport report("Title", "pond\x1b[2J", {{"kind", "test"}});
  report.heading("Methods").table({{"model", {{"Method", "Model"}, number_figure("F1", 0.81234, "f1")}, {{"runs", 3}}},
                                   {"baselines/guess", {{"Method", "<Guess>"}, number_figure("F1", NAN, "f1")}}});
  report.table(
      {{"by_month/-", {count_figure("Month", 4, "month")}}, {"by_month/-", {count_figure("Month", 5, "month")}}});
  report.page().paragraph("Only on the page.");

  std::ostringstream text;
  must(report.deliver({}, text));
  EXPECT_THAT(text.str(),
              testing::EndsWith("\nMethods\nMethod      F1\nModel    0.812\n<Guess>      -\nMonth\n    4\n    5\n"));
  EXPECT_EQ(text.str().find('\x1b'), std::string::npos);

  const TempFolder folder;
  std::ostringstream json;
  must(report.deliver({.json = true, .html_file = folder / "page.html"}, json));
  EXPECT_EQ(nlohmann::json::parse(json.str()),
            nlohmann::json::parse(R"({"kind": "test", "model": {"f1": 0.81234, "runs": 3},
      "baselines": {"guess": {"f1": null}}, "by_month": [{"month": 4}, {"month": 5}]})"));
  EXPECT_THAT(contents(folder / "page.html"),
              testing::AllOf(testing::HasSubstr(">0.812<"), testing::HasSubstr("&lt;Guess&gt;"),
                             testing::HasSubstr("Only on the page.")));
}

}  // namespace
}  // namespace pondwatch::test
