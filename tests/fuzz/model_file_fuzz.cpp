// Any text is a model file that survives saving, or is refused. model_payload_fuzz.cpp goes on from there.
#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "models/common/model_file.hpp"

namespace pondwatch {
namespace {

std::string with_model_checksum(std::string_view text) {
  auto json = nlohmann::json::parse(text);
  json.erase("checksum");
  const auto compact = json.dump();
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(compact.data()), compact.size(), digest.data());
  json["checksum"] = fmt::format("sha256:{:02x}", fmt::join(digest, ""));
  return json.dump();
}

bool model_file_holds(std::string_view text) {
  const auto parse = [](std::string_view file) { return parse_model(file, ModelKind::yield); };
  const auto wrong_checksum = [](const Result<ModelFile>& model) {
    return !model && model.error().message.starts_with("the model file is damaged (its checksum does not match)");
  };
  auto model = parse(text);
  if (wrong_checksum(model)) model = parse(with_model_checksum(text));
  if (!model) return model.error().bad_input && !wrong_checksum(model);
  const auto saved = serialise_model(*model);
  const auto again = parse(saved);
  return again && serialise_model(*again) == saved;
}

}  // namespace
}  // namespace pondwatch

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (!pondwatch::model_file_holds({data, size})) std::abort();
  return 0;
}
