#include <iostream>

#include "proto/system/clock.hpp"
#include "service/cli/command.hpp"
#include "service/config/config.hpp"
#include "service/reports/crop_report.hpp"

namespace pondwatch {
namespace {

struct CropReportOptions {
  std::string config;
  std::string pond;
  std::optional<int> crop;
  std::optional<std::string> out;
  std::optional<std::string> language;
};

Result<> run_crop_report(const CropReportOptions& options) {
  const auto config = PONDWATCH_TRY(load_config(options.config));
  const auto* pond = PONDWATCH_TRY(find_pond(config.farm, options.pond));
  const auto reader = PONDWATCH_TRY(store::Reader::open(config.farm.data_dir));
  const auto& texts = Texts::in(options.language.value_or(config.farm.language));
  const auto html = PONDWATCH_TRY(
      crop_report_html({*pond, config.farm, config.feeding}, reader, options.crop, texts, Clock().now().wall));
  if (options.out) return write_file(*options.out, html);
  std::cout << html;
  return {};
}

const Registration crop_report_registration([] {
  static CropReportOptions options;
  return Command{"report",
                 "Write a crop's printable report, with every ration explained",
                 "pondwatch report --config farm.toml --pond p1 > p1.html\n"
                 "pondwatch report --config farm.toml --pond p1 --crop 2 --out p1-crop2.html",
                 {config_option(options.config),
                  {"--pond", &options.pond, "The pond's id", true},
                  {"--crop", &options.crop, "Which of its crops, counting from 1; by default the latest"},
                  {"--out", &options.out, "A file to write, instead of standard output"},
                  {"--language", &options.language, "By default the farm's", false, {"en", "zh"}}},
                 [] { return run_crop_report(options); }};
});

}  // namespace
}  // namespace pondwatch
