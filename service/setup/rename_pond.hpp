#pragma once

#include <string>

#include "proto/settings/farm.hpp"

namespace pondwatch::setup {

// Moves all that the data folder holds about a pond to the id that the config now gives it. The services have to be
// stopped. If it is cut short, running it again finishes the job.
Result<> rename_pond(const FarmSettings& farm, const std::string& from, const std::string& to, Now now);

}  // namespace pondwatch::setup
