#include "proto/system/secret.hpp"

namespace pondwatch {

Result<std::string> read_secret(const Path& file) {
  auto secret = PONDWATCH_TRY(read_text_file(file, 4096));
  while (secret.ends_with('\n') || secret.ends_with('\r')) secret.pop_back();
  if (secret.empty()) return bad_input("{} is empty", file.string());
  return secret;
}

}  // namespace pondwatch
