#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/base/result.hpp"

namespace pondwatch::setup {

// What is left out stays as in the sample; the time zone is then the box's.
struct FarmChoices {
  std::optional<std::string> farm;
  std::optional<std::string> timezone;
  std::optional<std::string> species;
  std::vector<std::string> ponds;
  std::optional<int> port;
  bool lan = false;
  bool operator==(const FarmChoices&) const = default;
};

// The commented config, as the package installs it.
std::string_view sample_config();

// The sample with these choices filled in. With `own_data`, the data folder is beside the config.
Result<std::string> chosen_config(const FarmChoices& choices, bool own_data);

}  // namespace pondwatch::setup
