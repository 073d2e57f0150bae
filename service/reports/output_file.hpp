#pragma once

#include <optional>
#include <span>
#include <string>

#include "proto/system/files.hpp"

namespace pondwatch {

// To call before long work, so that a slip in the path costs neither that work nor one of the inputs.
Result<> check_output_file(const Path& output, std::span<const std::string> inputs,
                           const std::optional<std::string>& input_model = {});

}  // namespace pondwatch
