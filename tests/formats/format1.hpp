#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.hpp"

namespace pondwatch::test {

// A copy of tests/fixtures/format1, with a config for its farm.
class Format1 : public testing::Test {
 protected:
  using Json = nlohmann::json;

  Format1() {
    std::filesystem::copy("tests/fixtures/format1", folder_.path(), std::filesystem::copy_options::recursive);
  }

  [[nodiscard]] std::string output_of(const Arguments& arguments) const {
    const auto finished = run_pondwatch(arguments);
    EXPECT_EQ(finished.code, 0) << finished.err;
    return finished.out;
  }

  [[nodiscard]] std::string exported(const std::string& table) const {
    return output_of({"export", table, "--config", config_});
  }

  [[nodiscard]] Json expected_json(const Path& name) const {
    return Json::parse(contents(folder_ / "expected" / name));
  }

  // Later releases may add keys to an object, but nothing else.
  static void expect_json(const Json& actual, const Json& expected, double tolerance = 0,
                          const std::string& path = "") {
    if (expected.is_object() && actual.is_object()) {
      for (const auto& [key, value] : expected.items()) {
        expect_json(actual.value(key, Json()), value, tolerance, path + "/" + key);
      }
    } else if (expected.is_array() && actual.is_array() && actual.size() == expected.size()) {
      for (std::size_t i = 0; i < expected.size(); ++i) {
        expect_json(actual[i], expected[i], tolerance, fmt::format("{}/{}", path, i));
      }
    } else if (tolerance > 0 && expected.is_number() && actual.is_number()) {
      EXPECT_NEAR(actual.get<double>(), expected.get<double>(), tolerance) << path;
    } else {
      EXPECT_EQ(actual.dump(), expected.dump()) << path;
    }
  }

  static Time at(std::string_view time_of_day) {
    return parse_rfc3339(fmt::format("2027-03-01T{}Z", time_of_day)).value();
  }

  TempFolder folder_;
  Path data_ = folder_ / "data";
  std::string config_ = write_config(folder_, {.ponds = {"p1", "p2", "p3"}}).string();
};

}  // namespace pondwatch::test
