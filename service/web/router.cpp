#include "service/web/router.hpp"

#include <malloc.h>

#include "proto/base/strings.hpp"
#include "service/web/assets.hpp"
#include "service/web/history_api.hpp"
#include "service/web/live.hpp"
#include "service/web/metrics.hpp"
#include "service/web/submit.hpp"

namespace pondwatch::web {
namespace {

constexpr std::string_view ponds_prefix = "/api/ponds/";
constexpr std::array<std::string_view, 3> inbox_names{"records", "acks", "readings"};

using PastAnswer = Result<Response> (*)(const PastQuery&);
constexpr std::array<std::pair<std::string_view, PastAnswer>, 6> past_answers{{{"chart", get_chart},
                                                                               {"alerts", get_alerts},
                                                                               {"meals", get_meals},
                                                                               {"records", get_records},
                                                                               {"crops", get_crops},
                                                                               {"report", get_report}}};

Response no_such_path() { return refusal(404, "not_found", "nothing is served at this path with this method"); }

Response answer_past(PastAnswer answer, const Site& site, const Request& request, const PondSettings* pond) {
  auto response = store::Reader::open(site.farm.data_dir).and_then([&](const store::Reader& reader) {
    return answer({site, request, pond, reader});
  });
  // Each worker has a heap of its own, and would otherwise keep the megabytes of its largest chart for good.
  malloc_trim(0);
  if (response) return std::move(*response);
  const auto& error = response.error();
  return error.bad_input ? refusal(400, "bad_request", error.message) : refusal(503, "no_history", error.message);
}

Response answer_about_pond(const Site& site, const Request& request, const Visitor& visitor) {
  const auto parts = split(std::string_view(request.path).substr(ponds_prefix.size()), '/');
  if (parts.empty() || parts.size() > 2) return no_such_path();
  const auto what = parts.size() == 2 ? parts[1] : "";
  const auto inbox = request.post ? parse_enum<Inbox>(inbox_names, what) : std::nullopt;
  const auto* pond = site.farm.find(parts[0]);
  if (inbox && (pond != nullptr || (parts[0] == whole_farm && inbox != Inbox::telemetry))) {
    return submit(site, visitor, parts[0], *inbox, request.body);
  }
  if (pond == nullptr) return refusal(404, "no_such_pond", "the farm has no such pond");
  if (request.post) return no_such_path();
  if (what.empty()) return get_pond(site, *pond);
  for (const auto& [list, answer] : past_answers) {
    if (list == what) return answer_past(answer, site, request, pond);
  }
  return no_such_path();
}

}  // namespace

Router::Router(HttpSettings settings, const Site& site)
    : settings_(std::move(settings)), site_(site), gate_(settings_, site.farm.data_dir) {}

Response Router::answer(const Request& request) {
  if (auto refused = refuse_foreign_host(request, settings_)) return std::move(*refused);
  if (auto asset = serve_asset(request)) return std::move(*asset);  // Other sites may link to the page.
  if (auto refused = refuse_other_site(request, settings_)) return std::move(*refused);

  if (!request.post && request.path == "/healthz") return get_health(site_);
  if (request.post && request.path == "/api/login") return gate_.sign_in(request);
  if (request.post && request.path == "/api/logout") return gate_.sign_out(request);

  const auto visitor = gate_.identify(request);
  if (!request.post && request.path == "/api/session") return get_session(site_, visitor ? &*visitor : nullptr);
  return visitor ? answer_visitor(request, *visitor) : visitor.error();
}

Response Router::answer_visitor(const Request& request, const Visitor& visitor) const {
  if (request.path.starts_with(ponds_prefix)) return answer_about_pond(site_, request, visitor);
  if (request.post) return no_such_path();
  if (request.path == "/api/overview") return get_overview(site_);
  if (request.path == "/api/alerts") return answer_past(get_alerts, site_, request, nullptr);
  if (request.path == "/metrics") {
    return {.type = "text/plain; version=0.0.4; charset=utf-8", .body = prometheus_text(site_.backend)};
  }
  return no_such_path();
}

}  // namespace pondwatch::web
