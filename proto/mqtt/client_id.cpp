#include "proto/mqtt/client_id.hpp"

#include "proto/base/strings.hpp"
#include "proto/system/secret.hpp"

namespace pondwatch {

Path client_id_file(const Path& password_file) { return password_file.string() + ".client-id"; }

Result<std::optional<std::string>> secret_client_id(const MqttAccount& account, const std::string& plain_id) {
  if (!account.password_file) return std::nullopt;
  const auto file = client_id_file(*account.password_file);
  if (std::error_code error; !std::filesystem::exists(file, error) && !error) return std::nullopt;
  const auto ending = PONDWATCH_TRY(read_secret(file));
  // The broker would hang up on an id with a control character.
  if (printable(ending, 128) != ending) return fail("{} must hold one short line of text", file.string());
  return fmt::format("{}-{}", plain_id, ending);
}

}  // namespace pondwatch
