#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "proto/base/time.hpp"

namespace pondwatch::web {

// Limits wrong passwords. One phone's mistakes soon stop that phone, but it takes many to stop a name everywhere,
// so that a stranger cannot lock the manager out from one address.
class Attempts {
 public:
  static constexpr Millis window = 15min;

  // How long until `user` may try from `peer` again; nothing if it may now.
  std::optional<Millis> wait(std::string_view peer, std::string_view user, Millis steady);
  void failed(std::string_view peer, std::string_view user, Millis steady);

 private:
  struct Tally {
    int failures = 0;
    Millis ends{};
  };
  std::map<std::string, Tally> tallies_;
};

}  // namespace pondwatch::web
