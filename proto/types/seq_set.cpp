#include "proto/types/seq_set.hpp"

#include <algorithm>

namespace pondwatch {

void SeqSet::insert(SeqRange range) {
  auto touching = first_by_last_.lower_bound(range.first - 1);
  while (touching != first_by_last_.end() && touching->second - 1 <= range.last) {
    const auto [last, first] = *touching;
    range = {std::min(range.first, first), std::max(range.last, last)};
    touching = first_by_last_.erase(touching);
  }
  first_by_last_.emplace_hint(touching, range.last, range.first);
}

bool SeqSet::erase(SeqRange range) {
  if (!overlaps(range)) return false;
  auto found = first_by_last_.lower_bound(range.first);
  while (found != first_by_last_.end() && found->second <= range.last) {
    const auto [last, first] = *found;
    found = first_by_last_.erase(found);
    if (first < range.first) first_by_last_[range.first - 1] = first;
    if (last > range.last) first_by_last_[last] = range.last + 1;
  }
  return true;
}

bool SeqSet::overlaps(SeqRange range) const {
  const auto found = first_by_last_.lower_bound(range.first);
  return range.first <= range.last && found != first_by_last_.end() && found->second <= range.last;
}

std::vector<SeqRange> SeqSet::ranges() const {
  std::vector<SeqRange> result;
  for (const auto& [last, first] : first_by_last_) result.push_back({first, last});
  return result;
}

}  // namespace pondwatch
