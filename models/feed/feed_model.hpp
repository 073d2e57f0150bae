#pragma once

#include <memory>

#include "models/common/model_file.hpp"
#include "proto/base/result.hpp"
#include "proto/system/files.hpp"
#include "proto/types/feed.hpp"

namespace pondwatch {

// A predictor reads no further back than this many rows, so a caller need not keep more.
inline constexpr std::size_t feed_history_rows = 256;

// Each call gives a predictor of its own.
Result<std::shared_ptr<const FeedPredictor>> builtin_feed_model();
Result<std::shared_ptr<const FeedPredictor>> load_feed_model(const Path& path);
Result<std::shared_ptr<const FeedPredictor>> open_feed_model(const ModelFile& file);

Result<ModelFile> builtin_feed_model_file();

}  // namespace pondwatch
