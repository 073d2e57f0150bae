#include "tests/support/support.hpp"

#include <cstdlib>
#include <fstream>
#include <thread>

#include "proto/base/strings.hpp"
#include "proto/mqtt/private_broker.hpp"

namespace pondwatch::test {

bool wait_until(const std::function<bool()>& condition, Millis timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (Millis nap = 1ms; !condition(); nap = std::min(2 * nap, 50ms)) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(nap);
  }
  return true;
}

TempFolder::TempFolder() {
  auto pattern = (std::filesystem::temp_directory_path() / "pondwatch-test-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error(file_error("create", pattern).message);
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path TempFolder::write(const Path& name, std::string_view content) const {
  auto file = path_ / name;
  must(make_folder(file.parent_path()));
  if (!(std::ofstream(file, std::ios::binary) << content << std::flush))
    throw std::runtime_error(file_error("write", file).message);
  return file;
}

std::string contents(const Path& file) { return read_file(file, 1 << 30).value_or(""); }

std::vector<std::string> lines(std::string_view text) {
  std::vector<std::string> result;
  for (const auto line : split(text, '\n')) {
    if (!line.empty()) result.emplace_back(line);
  }
  return result;
}

Path data_path(const Path& relative) {
  const char* folder = std::getenv("PONDWATCH_DATA");
  return std::filesystem::absolute(folder == nullptr ? "../shared/data" : folder) / relative;
}

Path write_config(const TempFolder& folder, const FarmConfig& config) {
  auto text = fmt::format(
      "[farm]\nid = \"farm\"\ntimezone = \"{}\"\ndata_dir = \"data\"\n{}\n"
      "[mqtt]\nurl = \"{}\"\n[http]\nlisten = \"127.0.0.1:{}\"\n",
      config.timezone, config.farm_keys, config.mqtt_url, config.http_port != 0 ? config.http_port : must(free_port()));
  for (const auto& pond : config.ponds) {
    text += fmt::format("[[ponds]]\nid = \"{}\"\nspecies = \"whiteleg_shrimp\"\n{}\n", pond, config.pond_keys);
  }
  return folder.write("farm.toml", text + config.extra + "\n");
}

}  // namespace pondwatch::test
