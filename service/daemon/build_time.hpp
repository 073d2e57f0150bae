#pragma once

#include <cstdint>

namespace pondwatch {

// In Unix seconds. A clock that is earlier than this is wrong.
std::int64_t built_at();

}  // namespace pondwatch
