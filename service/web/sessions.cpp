#include "service/web/sessions.hpp"

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>

#include "proto/base/json_nesting.hpp"
#include "proto/system/log.hpp"
#include "service/web/json.hpp"

namespace pondwatch::web {
namespace {

constexpr int sessions_version = 1;
constexpr int max_sessions_per_user = 20;

using Secret = std::array<unsigned char, 32>;

std::string secret_text(const Secret& secret) { return fmt::format("{:02x}", fmt::join(secret, "")); }

std::string session_digest(std::string_view token, const Account& account) {
  const auto text = fmt::format("{} {}", account.password_hash, token);
  Secret digest{};
  crypto_generichash(digest.data(), digest.size(), reinterpret_cast<const unsigned char*>(text.data()), text.size(),
                     nullptr, 0);
  return secret_text(digest);
}

}  // namespace

bool Sessions::Session::matches(std::string_view token, const Accounts& accounts) const {
  const auto account = accounts.find(user);
  return account != accounts.end() && session_digest(token, account->second) == digest;
}

Sessions::Sessions(const Path& data_dir) : file_(data_dir / "sessions.json") {
  // A lost or damaged file only means signing in again.
  const auto text = read_file(file_, std::size_t{8} << 20).value_or("");
  if (!check_json_file_limits(text)) return;
  const auto saved = Json::parse(text, nullptr, false);
  if (!saved.is_object()) return;
  const auto version = saved.value("version", Json());
  from_newer_release_ = version.is_number() && version > sessions_version;
  if (version != sessions_version) return;
  for (const auto& entry : saved.value("sessions", Json::array())) {
    if (const auto expires = parse_rfc3339(text_member(entry, "expires"))) {
      sessions_.push_back({text_member(entry, "user"), text_member(entry, "digest"), *expires});
    }
  }
}

std::string Sessions::open(const std::string& user, const Account& account, Time now) {
  std::erase_if(sessions_, [&](const Session& session) { return session.expires <= now; });
  if (std::ranges::count(sessions_, user, &Session::user) >= max_sessions_per_user) {
    sessions_.erase(std::ranges::find(sessions_, user, &Session::user));
  }
  Secret secret{};
  randombytes_buf(secret.data(), secret.size());
  auto token = secret_text(secret);
  sessions_.push_back({user, session_digest(token, account), now + lifetime});
  save();
  return token;
}

std::optional<std::string> Sessions::user(std::string_view token, const Accounts& accounts, Time now) const {
  for (const auto& session : sessions_) {
    if (session.expires > now && session.matches(token, accounts)) return session.user;
  }
  return std::nullopt;
}

void Sessions::close(std::string_view token, const Accounts& accounts) {
  if (std::erase_if(sessions_, [&](const Session& session) { return session.matches(token, accounts); }) > 0) save();
}

void Sessions::save() const {
  if (from_newer_release_) return;
  auto entries = Json::array();
  for (const auto& session : sessions_) {
    entries.push_back({{"user", session.user}, {"digest", session.digest}, {"expires", rfc3339(session.expires)}});
  }
  const auto saved = write_file(file_, Json{{"version", sessions_version}, {"sessions", entries}}.dump(), 0600);
  if (!saved) log::warning("dashboard: sign-ins will not outlast a restart: {}", saved.error().message);
}

}  // namespace pondwatch::web
