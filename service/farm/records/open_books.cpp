#include "service/farm/records/open_books.hpp"

#include "service/farm/records/pond_records.hpp"

namespace pondwatch {

void OpenBooks::note_opened(const PondRecords& records) {
  // Two for one, to get back under the limit after a time in which some would not close.
  for (int tries = 0; tries < 2 && open_.size() >= most; ++tries) {
    const auto* oldest = open_.front();
    open_.pop_front();
    if (!oldest->close()) open_.push_back(oldest);
  }
  open_.push_back(&records);
}

}  // namespace pondwatch
