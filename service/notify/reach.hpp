#pragma once

#include <string>
#include <utility>
#include <vector>

#include "service/farm/notices/contacts.hpp"
#include "service/text/texts.hpp"

namespace pondwatch::notify {

// Who could be woken, as far as that shows without sending anything.
struct Reach {
  std::size_t contacts = 0;
  std::vector<std::pair<std::string, std::string>> unusable;  // A contact's name, and what is wrong.

  [[nodiscard]] bool nobody() const { return unusable.size() == contacts; }
};

// Reads each contact's files, as sending would.
Reach check_reach(const NotifySettings& settings);
// Empty if every contact is usable, and there is one.
std::string describe(const Reach& reach, const Texts& texts);

}  // namespace pondwatch::notify
