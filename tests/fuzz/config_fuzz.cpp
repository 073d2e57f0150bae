// Any text is a config, or is refused with a message that names the file.
#include <cstdlib>
#include <string>

#include "service/config/config.hpp"

namespace pondwatch {
namespace {

bool config_holds(std::string text) {
  // A probe's model may name a file to read. The config's folder does not exist, and no path may start outside it.
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '/' && (text[i - 1] == '"' || text[i - 1] == '\'' || text[i - 1] == '\n')) text[i] = '_';
  }
  const auto config = Section::parse(text, "/nonexistent/farm.toml").and_then(read_config);
  return config || (config.error().bad_input && config.error().message.find("farm.toml") != std::string::npos);
}

}  // namespace
}  // namespace pondwatch

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (!pondwatch::config_holds({data, size})) std::abort();
  return 0;
}
