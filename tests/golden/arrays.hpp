#pragma once

#include <fstream>
#include <sstream>
#include <string>

#include "models/common/payload.hpp"

namespace pondwatch {

// Reads what write_arrays() in torch_networks.py wrote: on each line a name, then numbers or one word.
inline ModelPayload read_arrays(const std::string& path) {
  ModelPayload payload;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string key;
    words >> key;
    for (double value = 0; words >> value;) payload.arrays[key].push_back(value);
    if (!payload.has(key)) payload.texts[key] = line.substr(key.size() + 1);
  }
  return payload;
}

}  // namespace pondwatch
