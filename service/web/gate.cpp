#include "service/web/gate.hpp"

#include <algorithm>
#include <array>

#include "proto/base/base64.hpp"
#include "proto/base/strings.hpp"
#include "proto/system/log.hpp"
#include "service/web/json.hpp"

namespace pondwatch::web {
namespace {

constexpr std::string_view cookie_prefix = "pondwatch_session=";
constexpr std::size_t max_tallies = 4096;

struct AttemptLimit {
  std::string key;
  int max_failures;
};

std::array<AttemptLimit, 3> attempt_limits(std::string_view peer, std::string_view user) {
  user = user.substr(0, 64);
  return {{{fmt::format("both {} {}", peer, user), 5},
           {fmt::format("peer {}", peer), 20},
           {fmt::format("user {}", user), 50}}};
}

std::string_view session_token(const Request& request) {
  for (const auto cookie : split(request.header("cookie"), ';')) {
    if (trim(cookie).starts_with(cookie_prefix)) return trim(cookie).substr(cookie_prefix.size());
  }
  return {};
}

// The name and the password of an "Authorization: Basic" header.
std::optional<std::pair<std::string, std::string>> basic_credentials(const Request& request) {
  constexpr std::string_view scheme = "basic ";
  const auto header = request.header("authorization");
  if (lower(header.substr(0, scheme.size())) != scheme) return std::nullopt;
  const auto text = from_base64(trim(header.substr(scheme.size()))).value_or("");
  const auto colon = text.find(':');
  if (colon == std::string::npos) return std::nullopt;
  return std::pair(text.substr(0, colon), text.substr(colon + 1));
}

}  // namespace

bool needs_accounts(const HttpSettings& settings) {
  return !is_loopback(settings.host) || !settings.host_names.empty();
}

std::optional<Response> refuse_foreign_host(const Request& request, const HttpSettings& settings) {
  const auto host = parse_authority(request.header("host")).value_or(Authority{}).host;
  if (is_ip_address(host) || host == "localhost" || host == settings.host ||
      std::ranges::count(settings.host_names, host) > 0) {
    return std::nullopt;
  }
  return refusal(403, "unknown_host", "use the box's address, or add this name to `host_names` under [http]");
}

std::optional<Response> refuse_other_site(const Request& request, const HttpSettings& settings) {
  const auto site = request.header("sec-fetch-site");
  const auto origin = lower(request.header("origin"));
  const auto host = lower(request.header("host"));
  // Behind a proxy that ends TLS, our own pages are https while we are not.
  const bool own_origin =
      origin.empty() || origin == "https://" + host || (!settings.tls && origin == "http://" + host);
  const bool own_site = site.empty() || site == "same-origin" || site == "none";  // "none" is a typed address.
  if (own_origin && own_site) return std::nullopt;
  return refusal(403, "other_site", "pages of other sites may not use this API");
}

std::optional<Millis> Attempts::wait(std::string_view peer, std::string_view user, Millis steady) {
  std::erase_if(tallies_, [&](const auto& entry) { return entry.second.ends <= steady; });
  if (tallies_.size() >= max_tallies) return window;  // Forgetting tallies instead would lift their limits.

  std::optional<Millis> longest;
  for (const auto& limit : attempt_limits(peer, user)) {
    const auto found = tallies_.find(limit.key);
    if (found == tallies_.end() || found->second.failures < limit.max_failures) continue;
    longest = std::max(longest.value_or(0ms), found->second.ends - steady);
  }
  return longest;
}

void Attempts::failed(std::string_view peer, std::string_view user, Millis steady) {
  for (const auto& limit : attempt_limits(peer, user)) {
    ++tallies_.try_emplace(limit.key, Tally{0, steady + window}).first->second.failures;
  }
}

Gate::Gate(const HttpSettings& settings, Path data_dir)
    : data_dir_(std::move(data_dir)),
      needs_accounts_(needs_accounts(settings)),
      tls_(settings.tls.has_value()),
      sessions_(data_dir_) {}

OrRefusal<Visitor> Gate::identify(const Request& request) {
  // Taking accounts away must not give anyone more: a viewer's open tab would become an operator's.
  if (has_had_accounts(data_dir_)) needs_accounts_ = true;
  const auto known = accounts();
  if (!known) return tl::unexpected(known.error());
  // A proxy on this box would open a loopback dashboard to everyone who can reach the proxy.
  const bool proxied = !request.header("x-forwarded-for").empty() || !request.header("forwarded").empty();
  const bool only_this_box = !needs_accounts_ && !proxied;
  if (known->empty() && only_this_box) return Visitor{std::nullopt, Role::farm_operator};

  if (const auto basic = basic_credentials(request)) {
    const auto account = check_password(*known, request.peer, basic->first, basic->second);
    if (!account) return tl::unexpected(account.error());
    return Visitor{basic->first, account->role};
  }
  const std::lock_guard lock(sessions_mutex_);
  if (const auto user = sessions_.user(session_token(request), *known, clock_.now().wall)) {
    return Visitor{user, known->at(*user).role};
  }
  return tl::unexpected(refusal(401, "sign_in", "sign in with an account made by `pondwatch user add`"));
}

Response Gate::sign_in(const Request& request) {
  const auto body = parse_object(request.body);
  if (!body) return refusal(400, "bad_request", R"(send {"name": …, "password": …})");
  const auto known = accounts();
  if (!known) return known.error();
  const auto user = text_member(*body, "name");
  const auto account = check_password(*known, request.peer, user, text_member(*body, "password"));
  if (!account) return account.error();
  const std::lock_guard lock(sessions_mutex_);
  return set_cookie(sessions_.open(user, *account, clock_.now().wall), Sessions::lifetime);
}

Response Gate::sign_out(const Request& request) {
  const auto known = accounts();
  if (!known) return known.error();
  const std::lock_guard lock(sessions_mutex_);
  sessions_.close(session_token(request), *known);
  return set_cookie("", 0ms);
}

OrRefusal<Accounts> Gate::accounts() const {
  auto accounts = load_accounts(data_dir_);
  if (accounts) return std::move(*accounts);
  return tl::unexpected(refusal(503, "no_accounts", "the accounts cannot be read; `pondwatch user list` says why"));
}

OrRefusal<Account> Gate::check_password(const Accounts& accounts, const std::string& peer, const std::string& user,
                                        std::string_view password) {
  const std::lock_guard lock(hashing_);
  const auto steady = clock_.now().steady;
  if (const auto wait = attempts_.wait(peer, user, steady)) {
    auto response = refusal(429, "too_many_attempts", "too many wrong passwords; try again later");
    response.headers["Retry-After"] = std::to_string(std::chrono::ceil<std::chrono::seconds>(*wait).count());
    return tl::unexpected(std::move(response));
  }
  const auto found = accounts.find(user);
  if (password_matches(found == accounts.end() ? nullptr : &found->second, password)) return found->second;
  attempts_.failed(peer, user, steady);
  // An unknown name is often a password typed into the wrong field.
  log::warning("dashboard: wrong password from {} for {}", peer, found == accounts.end() ? "an unknown name" : user);
  return tl::unexpected(refusal(401, "wrong_password", "the name or the password is wrong"));
}

Response Gate::set_cookie(std::string_view token, Millis lifetime) const {
  auto response = json_response(Json::object());
  response.headers["Set-Cookie"] = fmt::format("{}{}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}", cookie_prefix,
                                               token, lifetime / 1s, tls_ ? "; Secure" : "");
  return response;
}

}  // namespace pondwatch::web
