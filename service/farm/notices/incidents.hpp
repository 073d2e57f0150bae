#pragma once

#include <map>
#include <string>
#include <vector>

#include "proto/types/alert.hpp"

namespace pondwatch::notify {

// People hear of incidents, not of each alert in them.
class Incidents {
 public:
  // Takes a change of an alert, and returns its incident as one: the most urgent open alert, or the last to clear.
  Alert update(const Alert& alert);

 private:
  struct Open {
    std::vector<Alert> alerts;
    Time since = Time::max();
    Level worst = Level::none;
  };
  std::map<std::string, Open> open_;
};

}  // namespace pondwatch::notify
