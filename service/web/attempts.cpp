#include "service/web/attempts.hpp"

#include <algorithm>
#include <array>

namespace pondwatch::web {
namespace {

constexpr std::size_t max_tallies = 4096;

struct AttemptLimit {
  std::string key;
  int max_failures;
};

std::array<AttemptLimit, 3> attempt_limits(std::string_view peer, std::string_view user) {
  user = user.substr(0, 64);
  return {{{fmt::format("both {} {}", peer, user), 5},
           {fmt::format("peer {}", peer), 20},
           {fmt::format("user {}", user), 50}}};
}

}  // namespace

std::optional<Millis> Attempts::wait(std::string_view peer, std::string_view user, Millis steady) {
  std::erase_if(tallies_, [&](const auto& entry) { return entry.second.ends <= steady; });
  if (tallies_.size() >= max_tallies) return window;  // Forgetting tallies instead would lift their limits.

  std::optional<Millis> longest;
  for (const auto& limit : attempt_limits(peer, user)) {
    const auto found = tallies_.find(limit.key);
    if (found == tallies_.end() || found->second.failures < limit.max_failures) continue;
    longest = std::max(longest.value_or(0ms), found->second.ends - steady);
  }
  return longest;
}

void Attempts::failed(std::string_view peer, std::string_view user, Millis steady) {
  for (const auto& limit : attempt_limits(peer, user)) {
    ++tallies_.try_emplace(limit.key, Tally{0, steady + window}).first->second.failures;
  }
}

}  // namespace pondwatch::web
