#include "service/web/server.hpp"

#include <sodium.h>

#include "proto/system/log.hpp"
#include "service/web/listener.hpp"
#include "service/web/router.hpp"

namespace pondwatch::web {

struct WebServer::Parts {
  Parts(const HttpSettings& http, const Site& site) : settings(http), router(http, site) {}

  HttpSettings settings;
  Router router;
  std::unique_ptr<Listener> listener;  // Last, so that its threads end first.
};

Result<std::unique_ptr<WebServer>> WebServer::start(const HttpSettings& settings, const FarmSettings& farm,
                                                    const FeedingSettings& feeding, Clock clock, Backend& backend) {
  if (sodium_init() < 0) return fail("cannot start libsodium");
  if (needs_accounts(settings) && PONDWATCH_TRY(load_accounts(farm.data_dir)).empty()) {
    return bad_input(
        "[http] opens the dashboard to other machines, which needs an account. Add one with "
        "`pondwatch user add NAME --role operator`, or listen on 127.0.0.1 without host_names");
  }
  auto parts = std::make_unique<Parts>(settings, Site{farm, feeding, clock, backend});
  const auto answer = [router = &parts->router](const Request& request) { return router->answer(request); };
  parts->listener = PONDWATCH_TRY(Listener::start(settings, answer));
  if (!is_loopback(settings.host) && !settings.tls) {
    log::warning("dashboard: passwords cross the network unencrypted; set tls_certificate and tls_key under [http]");
  }
  return std::unique_ptr<WebServer>(new WebServer(std::move(parts)));
}

WebServer::WebServer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

WebServer::~WebServer() = default;

int WebServer::port() const { return parts_->listener->port(); }

std::string WebServer::url() const {
  const auto& host = parts_->settings.host;
  return fmt::format("{}://{}:{}/", parts_->settings.tls ? "https" : "http",
                     host.find(':') == std::string::npos ? host : "[" + host + "]", port());
}

}  // namespace pondwatch::web
