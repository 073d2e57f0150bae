#pragma once

#include <map>
#include <string>

#include "proto/types/alert.hpp"

namespace pondwatch {

// A recorded acknowledgement names its alert by the id that the live daemon made up. This finds the replay's alert that
// stands for it.
class RecordedAcks {
 public:
  void note_replayed(const Alert& alert) { note(replayed_, alert); }
  // A message that the live daemon published on `alert`, if the recording has those.
  void note_recorded(std::string_view payload);

  // The same acknowledgement with the replay's id. Unchanged if it has that already, or no alert fits.
  [[nodiscard]] std::string translate(std::string payload) const;

 private:
  struct Lifetime {
    Alert alert;
    Time ended = Time::max();
  };

  static void note(std::map<std::string, Lifetime>& alerts, const Alert& alert);
  [[nodiscard]] const Alert* at_the_same_time(const Lifetime& recorded) const;
  [[nodiscard]] const Alert* by_minute(std::string_view id) const;

  // By id.
  std::map<std::string, Lifetime> replayed_;
  std::map<std::string, Lifetime> recorded_;
};

}  // namespace pondwatch
