#include "service/setup/sample_config.hpp"

#include <filesystem>
#include <span>

#include "proto/base/embedded.hpp"
#include "proto/base/strings.hpp"
#include "proto/base/time.hpp"
#include "service/setup/access.hpp"

namespace pondwatch {
std::span<const EmbeddedFile> setup_templates();
}

namespace pondwatch::setup {
namespace {

void replace_in_sample(std::string& text, std::string_view old, std::string_view fresh) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size())) {
    text.replace(at, old.size(), fresh);
  }
}

std::string box_timezone() {
  constexpr std::string_view marker = "zoneinfo/";
  std::error_code ignored;
  const auto target = std::filesystem::read_symlink("/etc/localtime", ignored).string();
  const auto at = target.find(marker);
  return at == std::string::npos ? "UTC" : target.substr(at + marker.size());
}

Result<std::string> plain_option(std::string_view option, std::string value) {
  if (plain_name(value)) return value;
  return bad_input(R"({} "{}" must be 1 to 64 letters, digits, "-" or "_")", option, printable(value));
}

}  // namespace

std::string_view sample_config() { return setup_templates().front().content; }

Result<std::string> chosen_config(const FarmChoices& choices, bool own_data) {
  const auto farm = PONDWATCH_TRY(plain_option("--farm", choices.farm.value_or("farm")));
  const auto species = PONDWATCH_TRY(plain_option("--species", choices.species.value_or("whiteleg_shrimp")));
  const auto zone = PONDWATCH_TRY(Zone::find(choices.timezone.value_or(box_timezone())));
  const auto ponds = choices.ponds.empty() ? std::vector<std::string>{"p1"} : choices.ponds;
  std::string entries;
  for (const auto& pond : ponds) {
    entries += fmt::format("{}[[ponds]]\nid = \"{}\"\nspecies = \"{}\"\n", entries.empty() ? "" : "\n",
                           PONDWATCH_TRY(plain_option("--pond", pond)), species);
  }

  std::string text(sample_config());
  replace_in_sample(text, R"(id = "farm")", fmt::format(R"(id = "{}")", farm));
  replace_in_sample(text, R"(timezone = "UTC")", fmt::format(R"(timezone = "{}")", zone.name()));
  replace_in_sample(text, "[[ponds]]\nid = \"p1\"\nspecies = \"whiteleg_shrimp\"\n", entries);
  replace_in_sample(text, R"(#pond = "p1")", fmt::format(R"(#pond = "{}")", ponds.front()));
  if (choices.port) replace_in_sample(text, ":1883", fmt::format(":{}", *choices.port));
  if (own_data) replace_in_sample(text, R"("/var/lib/pondwatch")", R"("data")");
  return text;
}

}  // namespace pondwatch::setup
