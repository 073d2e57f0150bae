#pragma once

#include <string>

#include "proto/system/files.hpp"

namespace pondwatch {

// A password or token kept in a file of its own, without the line's end.
Result<std::string> read_secret(const Path& file);

}  // namespace pondwatch
