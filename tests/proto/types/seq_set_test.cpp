#include "proto/types/seq_set.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace pondwatch::test {

TEST(SeqSet, AgreesWithAPlainSet) {
  std::mt19937 random(2);
  SeqSet seqs;
  std::set<std::int64_t> plain;
  for (int step = 0; step < 3000; ++step) {
    const auto first = static_cast<std::int64_t>(random() % 40);
    const auto last = first + static_cast<std::int64_t>(random() % 5);
    if (random() % 2 == 0) {
      seqs.insert({first, last});
      for (auto seq = first; seq <= last; ++seq) plain.insert(seq);
    } else {
      const bool any = std::erase_if(plain, [&](auto seq) { return seq >= first && seq <= last; }) > 0;
      ASSERT_EQ(seqs.erase({first, last}), any);
    }
    std::vector<SeqRange> expected;
    for (const auto seq : plain) {
      if (expected.empty() || expected.back().last != seq - 1) expected.push_back({seq, seq});
      expected.back().last = seq;
    }
    ASSERT_EQ(seqs.ranges(), expected);
    ASSERT_EQ(seqs.contains(last + 1), plain.contains(last + 1));
  }
}

}  // namespace pondwatch::test
