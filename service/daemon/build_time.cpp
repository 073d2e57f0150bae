#include "service/daemon/build_time.hpp"

namespace pondwatch {

std::int64_t built_at() { return PONDWATCH_BUILT_AT; }

}  // namespace pondwatch
