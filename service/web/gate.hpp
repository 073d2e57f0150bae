#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "proto/system/clock.hpp"
#include "service/web/http.hpp"
#include "service/web/sessions.hpp"
#include "service/web/settings.hpp"

namespace pondwatch::web {

struct Visitor {
  std::optional<std::string> user;  // Nobody where there are no accounts.
  Role role = Role::viewer;
};

// A value, or the answer that refuses the request.
template <class T>
using OrRefusal = tl::expected<T, Response>;

// Whether other machines are meant to connect, directly or through a proxy.
bool needs_accounts(const HttpSettings& settings);

// Refuses a Host that is not ours: another site's name, pointed at this box, would make its pages ours.
std::optional<Response> refuse_foreign_host(const Request& request, const HttpSettings& settings);
// Refuses what a browser says that another site's page has sent.
std::optional<Response> refuse_other_site(const Request& request, const HttpSettings& settings);

// Limits wrong passwords. One phone's mistakes soon stop that phone, but it takes many to stop a name everywhere,
// so that a stranger cannot lock the manager out from one address.
class Attempts {
 public:
  static constexpr Millis window = 15min;

  // How long until `user` may try from `peer` again; nothing if it may now.
  std::optional<Millis> wait(std::string_view peer, std::string_view user, Millis steady);
  void failed(std::string_view peer, std::string_view user, Millis steady);

 private:
  struct Tally {
    int failures = 0;
    Millis ends{};
  };
  std::map<std::string, Tally> tallies_;
};

// Tells who is asking. Accounts are read for each request, so `pondwatch user` needs no restart. Safe from any thread.
class Gate {
 public:
  Gate(const HttpSettings& settings, Path data_dir);

  // By session cookie or HTTP Basic authentication.
  OrRefusal<Visitor> identify(const Request& request);
  Response sign_in(const Request& request);
  Response sign_out(const Request& request);

 private:
  [[nodiscard]] OrRefusal<Accounts> accounts() const;
  OrRefusal<Account> check_password(const Accounts& accounts, const std::string& peer, const std::string& user,
                                    std::string_view password);
  [[nodiscard]] Response set_cookie(std::string_view token, Millis lifetime) const;

  Path data_dir_;
  std::atomic<bool> needs_accounts_;
  bool tls_;
  Clock clock_;         // The machine's own, also where the farm's runs fast.
  std::mutex hashing_;  // One hash at a time, which bounds memory and keeps `attempts_` exact.
  Attempts attempts_;
  std::mutex sessions_mutex_;
  Sessions sessions_;
};

}  // namespace pondwatch::web
