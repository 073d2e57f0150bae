#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/base/time.hpp"
#include "service/web/login_accounts.hpp"

namespace pondwatch::web {

// Who is signed in. Saved, so that after a power cut at 03:00 nobody has to find a password before acknowledging an
// alarm. Safe to call from one thread at a time.
class Sessions {
 public:
  static constexpr Millis lifetime = 30 * 24h;

  explicit Sessions(const Path& data_dir);

  // Returns the token.
  std::string open(const std::string& user, const Account& account, Time now);
  // The token's user, unless it has expired or the account has since been removed or given another password.
  [[nodiscard]] std::optional<std::string> user(std::string_view token, const Accounts& accounts, Time now) const;
  void close(std::string_view token, const Accounts& accounts);

 private:
  struct Session {
    std::string user;
    std::string digest;  // Of the token and the password's hash, so the file lets nobody in.
    Time expires;

    [[nodiscard]] bool matches(std::string_view token, const Accounts& accounts) const;
  };

  void save() const;

  Path file_;
  bool from_newer_release_ = false;  // Then the file is left alone.
  std::vector<Session> sessions_;    // Oldest first.
};

}  // namespace pondwatch::web
