#pragma once

#include <iosfwd>
#include <map>
#include <string>

#include "proto/types/alert.hpp"
#include "proto/types/feed.hpp"

namespace pondwatch::demo {

// Tells what went through the broker, a line at a time.
class Narrator {
 public:
  Narrator(std::ostream& out, Zone zone) : out_(out), zone_(zone) {}

  void say(Time time, std::string_view label, std::string_view text);
  void tell(const std::string& pond, const Alert& alert);
  void tell(const std::string& pond, const FeedCommand& command, Time now);
  void tell(const std::string& pond, const FeedResult& result, Time now);
  void sum_up(Millis span, std::size_t readings);

 private:
  void tell_lead(const std::string& pond, const Alert& alert);

  std::ostream& out_;
  Zone zone_;
  std::map<std::string, Time> warned_at_;  // By pond, until its oxygen turns severe or the warning ends.
  int warnings_ = 0;
  int alarms_ = 0;
  int meals_ = 0;
  std::map<std::string, Level> told_;  // Open incidents that were worth a line.
};

}  // namespace pondwatch::demo
