#pragma once

#include <string>

namespace pondwatch {

// The path is often a secret, such as an ntfy topic, so only the origin is ever shown.
struct WebAddress {
  std::string origin;  // "https://ntfy.sh"
  std::string path;    // With any query.
  bool operator==(const WebAddress&) const = default;
};

}  // namespace pondwatch
