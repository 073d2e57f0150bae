#pragma once

#include <string>
#include <string_view>

#include "proto/base/result.hpp"

namespace pondwatch {

// A file's bytes as UTF-8, without a byte-order mark. The mark names the encoding; otherwise `encoding` does, as a
// name that iconv knows. With neither, the bytes are returned as they are: nothing is guessed.
Result<std::string> to_utf8(std::string bytes, const std::string& encoding = {});

}  // namespace pondwatch
