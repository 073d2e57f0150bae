#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "proto/base/time.hpp"
#include "proto/system/files.hpp"

// Helpers throw when their own set-up fails, which fails the test with the reason.
namespace pondwatch::test {

// Generous, as tests wait for conditions and a loaded machine is slow.
inline constexpr Millis patience = 60s;

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return detail::unwrap(std::move(result));
}

// Whether the condition came true in time.
bool wait_until(const std::function<bool()>& condition, Millis timeout = patience);

// Removed, with its contents, at the end.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }
  // Creates folders on the way, and returns the file's path.
  Path write(const Path& name, std::string_view content) const;

 private:
  Path path_;
};

// The whole file; empty if it is missing.
std::string contents(const Path& file);
// Without empty ones.
std::vector<std::string> lines(std::string_view text);

// A path under $PONDWATCH_DATA (default ../shared/data), whether or not it exists.
Path data_path(const Path& relative);

struct FarmConfig {
  std::string mqtt_url = "tcp://127.0.0.1:1";
  std::vector<std::string> ponds{"p1"};  // Whiteleg shrimp.
  std::string pond_keys;                 // Added to every pond, such as `meals = ["06:00"]`.
  std::string farm_keys;
  std::string extra;  // Whole tables, added at the end.
  std::string timezone = "UTC";
  int http_port = 0;  // 0: a free one.
};

// Writes farm.toml for the farm "farm", with its data in the folder's data/, and returns its path.
Path write_config(const TempFolder& folder, const FarmConfig& config = {});

}  // namespace pondwatch::test

// Skips the test, visibly, unless this file or folder of the real data is there.
#define PONDWATCH_NEED_DATA(relative)                                   \
  if (!std::filesystem::exists(::pondwatch::test::data_path(relative))) \
  GTEST_SKIP() << ::pondwatch::test::data_path(relative) << " is missing; set PONDWATCH_DATA"
