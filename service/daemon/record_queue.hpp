#pragma once

#include <list>
#include <map>

#include "service/daemon/inbox.hpp"

namespace pondwatch {

// Records that came in a burst, and wait so that readings go first. Each pond's stay in order, and ponds take turns.
class RecordQueue {
 public:
  // The note of the first ticket that waits. A restart hands the journal's records over again from there, which is
  // harmless, as a record counts once.
  static constexpr std::string_view note_key = "records_from";

  void add(const std::string& pond, Delivery delivery);
  // Not when empty().
  Delivery take();

  [[nodiscard]] bool empty() const { return waiting_.empty(); }
  [[nodiscard]] bool has(std::string_view pond) const { return waiting_.contains(pond); }
  // Then a pond that has some waiting gets no more in. Leaving them with the broker would hold up the readings too.
  [[nodiscard]] bool too_full() const { return bytes_ > 16'000'000; }
  [[nodiscard]] std::optional<std::int64_t> first_ticket() const;

 private:
  std::map<std::string, std::list<Delivery>, std::less<>> waiting_;
  std::string last_served_;
  std::size_t bytes_ = 0;
};

}  // namespace pondwatch
