#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.hpp"

namespace pondwatch::test {

// A copy of a folder of tests/fixtures, with a config for its farm.
class StoredFarm : public testing::Test {
 protected:
  using Json = nlohmann::json;

  explicit StoredFarm(const Path& fixture) {
    std::filesystem::copy("tests/fixtures" / fixture, folder_.path(), std::filesystem::copy_options::recursive);
  }

  [[nodiscard]] std::string output_of(const Arguments& arguments) const {
    const auto finished = run_pondwatch(arguments);
    EXPECT_EQ(finished.code, 0) << finished.err;
    return finished.out;
  }

  [[nodiscard]] std::string exported(const std::string& table) const {
    return output_of({"export", table, "--config", config_});
  }

  // Later releases may add columns, after these.
  void expect_exports(const std::vector<std::string>& tables) const {
    for (const auto& table : tables) {
      const auto expected = lines(contents(folder_ / "expected" / (table + ".csv")));
      auto actual = lines(exported(table));
      // The releases before format 4 left out feed that nothing had ordered.
      const auto by_hand = [](const std::string& row) { return row.find(",0,hand,") != std::string::npos; };
      if (std::ranges::none_of(expected, by_hand)) std::erase_if(actual, by_hand);
      ASSERT_EQ(actual.size(), expected.size()) << table;
      for (std::size_t i = 0; i < expected.size(); ++i) {
        EXPECT_THAT(actual[i] + ",", testing::StartsWith(expected[i] + ",")) << table;
      }
    }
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

  // For a process whose wall clock is to start at that time.
  static Environment clock_set_to(Time start) {
    if (!std::filesystem::exists(FAKETIME_LIBRARY)) throw std::runtime_error("libfaketime is not installed");
    const auto ahead = std::chrono::floor<std::chrono::seconds>(start - std::chrono::system_clock::now());
    return {{"LD_PRELOAD", FAKETIME_LIBRARY},
            // A sanitizer refuses to start behind a preloaded library, or hangs in its start-up.
            {"ASAN_OPTIONS", "verify_asan_link_order=0:allocator_release_to_os_interval_ms=-1"},
            {"TSAN_OPTIONS", "allocator_release_to_os_interval_ms=-1"},
            {"FAKETIME", fmt::format("{:+}", ahead.count())},
            {"FAKETIME_DONT_FAKE_MONOTONIC", "1"}};
  }

  TempFolder folder_;
  Path data_ = folder_ / "data";
  std::string config_ = write_config(folder_, {.ponds = {"p1", "p2", "p3"}}).string();
};

class Format1 : public StoredFarm {
 protected:
  Format1() : StoredFarm("format1") {}
};

}  // namespace pondwatch::test
