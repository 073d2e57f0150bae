#pragma once

#include <map>
#include <string>
#include <vector>

#include "proto/types/alert.hpp"

namespace pondwatch {

// A recorded acknowledgement names its alert by the id that the live daemon made up. This finds the replay's alert that
// stands for it.
class RecordedAcks {
 public:
  void note_replayed(const Alert& alert);
  // A message that the live daemon published on `alert`, if the recording has those.
  void note_recorded(std::string_view payload);

  // The same acknowledgement with the replay's id. Unchanged if it has that already, or no alert fits.
  [[nodiscard]] std::string translate(std::string payload) const;

 private:
  [[nodiscard]] const Alert* by_subject(const std::string& id) const;
  [[nodiscard]] const Alert* by_minute(std::string_view id) const;

  std::vector<Alert> replayed_;  // As raised.
  std::map<std::string, Alert> recorded_;
};

}  // namespace pondwatch
