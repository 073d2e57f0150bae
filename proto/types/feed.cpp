#include "proto/types/feed.hpp"

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {
constexpr std::array<std::string_view, 6> feed_status_names{"dispensed", "partial", "duplicate",
                                                            "expired",   "refused", "failed"};
}

std::string_view name(FeedStatus status) { return feed_status_names.at(static_cast<std::size_t>(status)); }

std::optional<FeedStatus> parse_feed_status(std::string_view text) {
  return parse_enum<FeedStatus>(feed_status_names, text);
}

}  // namespace pondwatch
