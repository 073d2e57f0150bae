#include "proto/system/background.hpp"

#include <sys/resource.h>
#include <unistd.h>

namespace pondwatch {

// On Linux each thread has a niceness of its own, and its share of the disk follows from that.
void yield_to_other_work() { ::setpriority(PRIO_PROCESS, static_cast<id_t>(::gettid()), 19); }

}  // namespace pondwatch
