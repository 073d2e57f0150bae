#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "proto/types/reading.hpp"

namespace pondwatch {

// Sequence numbers, kept as ranges that merge when they touch, so that an unbroken backlog takes no memory to speak of.
class SeqSet {
 public:
  void insert(SeqRange range);
  void insert(std::int64_t seq) { insert({seq, seq}); }
  // Returns whether the set had any of these numbers.
  bool erase(SeqRange range);

  [[nodiscard]] bool overlaps(SeqRange range) const;
  [[nodiscard]] bool contains(std::int64_t seq) const { return overlaps({seq, seq}); }
  [[nodiscard]] bool empty() const { return first_by_last_.empty(); }
  [[nodiscard]] std::int64_t lowest() const { return first_by_last_.begin()->second; }
  [[nodiscard]] std::size_t range_count() const { return first_by_last_.size(); }
  [[nodiscard]] std::vector<SeqRange> ranges() const;  // Lowest first.

 private:
  std::map<std::int64_t, std::int64_t> first_by_last_;
};

}  // namespace pondwatch
