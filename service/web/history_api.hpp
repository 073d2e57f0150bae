#pragma once

#include "service/store/reader.hpp"
#include "service/web/http.hpp"
#include "service/web/site.hpp"

// The API's answers from the database. A wrong parameter is bad input; any other failure is the database's.
namespace pondwatch::web {

struct PastQuery {
  const Site& site;
  const Request& request;
  const PondSettings* pond;  // Null only for the whole farm's alerts.
  store::Reader reader;
};

Result<Response> get_chart(const PastQuery& query);
Result<Response> get_alerts(const PastQuery& query);
Result<Response> get_meals(const PastQuery& query);
Result<Response> get_records(const PastQuery& query);
Result<Response> get_crops(const PastQuery& query);
Result<Response> get_report(const PastQuery& query);

}  // namespace pondwatch::web
