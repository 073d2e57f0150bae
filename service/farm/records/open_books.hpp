#pragma once

#include <deque>

namespace pondwatch {

class PondRecords;

// Limits how many of a farm's ponds hold their books unpacked. Opening one packs the longest open, so a reference into
// one pond's books must not be held while going through other ponds'.
class OpenBooks {
 public:
  static constexpr std::size_t most = 16;  // Late in a crop, each takes up to 200 kB.

  // They have to last for as long as this is used.
  void note_opened(const PondRecords& records);

 private:
  std::deque<const PondRecords*> open_;
};

}  // namespace pondwatch
