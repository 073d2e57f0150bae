#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/feed/pond_log.hpp"
#include "service/workbench/tables/feed_log.hpp"

// What `train feed`, `predict feed` and `evaluate feed` share.
namespace pondwatch {

struct LoggedPond {
  PondIntake intake;
  std::vector<std::size_t> file_rows;  // Where each meal stands in the file.
};

// By pond name, each in order of time.
std::vector<LoggedPond> split_by_pond(const FeedLog& log);

// Each file's ponds are its own: two farms may both have a pond 1.
Result<std::vector<PondIntake>> read_feed_ponds(std::span<const std::string> files, const ReadOptions& options);

// The built-in model without a path.
Result<std::shared_ptr<const FeedPredictor>> chosen_feed_model(const std::optional<std::string>& path);

Result<> check_feed_epochs(std::optional<int> epochs);

}  // namespace pondwatch
