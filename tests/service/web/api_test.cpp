#include <random>
#include <set>

#include "service/store/import.hpp"
#include "service/store/store.hpp"
#include "tests/service/web/fixture.hpp"

namespace pondwatch::web {
namespace {

const std::string awkward_path = "/api/ponds/%3Cscript%3E%22%E5%A1%98%5C%20%3F%25";

class Api : public WebTest {
 protected:
  void store_changes(const store::Changes& changes) {
    must(make_folder(farm_.data_dir));
    const auto store = must(store::Store::open(farm_.data_dir, {evening}));
    store->changes() = changes;
    must(store->commit({.checkpoint = true}, {evening}));
  }
};

Alert ended_alert(const std::string& id, Time since, Level worst) {
  return {.id = id,
          .pond = "p1",
          .subject = {AlertKind::water, Quantity::oxygen},
          .event = AlertEvent::cleared,
          .time = since + 1h,
          .since = since,
          .worst = worst,
          .message = "Low",
          .incident = id,
          .unseen = worst};
}

Alert open_alert(const std::string& id, Time since, Level level) {
  auto alert = ended_alert(id, since, level);
  alert.event = AlertEvent::raised;
  alert.time = since;
  alert.level = level;
  return alert;
}

TEST_F(Api, OverviewPutsTheWorstPondFirst) {
  backend_.change([](auto& facts) {
    facts.ponds[1].state = shrimp_state(2.5);
    facts.ponds[2].state = State{};
  });
  const auto overview = get("/api/overview").parsed();
  ASSERT_EQ(overview["ponds"].size(), 3U);
  EXPECT_EQ(overview["ponds"][0]["name"], "Pond p2");
  EXPECT_EQ(overview["ponds"][0]["concern"], "severe");
  EXPECT_EQ(overview["ponds"][0]["state"]["values"]["do_mg_l"], 2.5);
  EXPECT_EQ(overview["ponds"][1]["id"], awkward_pond);
  EXPECT_EQ(overview["ponds"][1]["concern"], "no_data");
  EXPECT_THAT(overview["time"].get<std::string>(), testing::StartsWith("2026-03-01T21:"));
}

TEST_F(Api, FindsAPondWhateverItsName) {
  const auto pond = get(awkward_path).parsed();
  EXPECT_EQ(pond["id"], awkward_pond);
  EXPECT_EQ(pond["bands"]["do_mg_l"]["under"], json({5, 4, 3}));
  for (const auto* path :
       {"/api/ponds/p9", "/api/ponds/", "/api/ponds/p1/x", "/api/ponds/p1/chart/x", "/../farm.toml"}) {
    EXPECT_EQ(get(path).status, 404) << path;
  }
}

TEST_F(Api, ChartKeepsEveryDipAtAnyDetail) {
  std::mt19937 random(5);
  std::vector<TimedValues> rows;
  for (auto time = evening - 40 * 24h; time < evening; time += 20min) {
    rows.push_back({time});
    rows.back().values[Quantity::oxygen] = static_cast<double>(100 + random() % 900) / 100;
  }
  must(store::import_history(farm_.data_dir, {"p1"}, rows, evening));

  for (const int points : {1, 37, 700, 2000}) {
    const auto chart = get(fmt::format("/api/ponds/p1/chart?from=2026-01-20T00:00:00Z&points={}", points)).parsed();
    const Millis step = chart["step_s"].get<int>() * 1s;
    const auto& series = chart["series"]["do_mg_l"];
    EXPECT_LE(series.size(), points + 2U);
    std::map<Time, double> lowest;
    for (const auto& row : rows) {
      const Time end{(row.time.time_since_epoch() / step + 1) * step};
      const double oxygen = *row.values[Quantity::oxygen];
      lowest[end] = std::min(lowest.try_emplace(end, oxygen).first->second, oxygen);
    }
    ASSERT_EQ(series.size(), lowest.size()) << points;
    for (const auto& point : series) {
      EXPECT_NEAR(point[1].get<double>(), lowest.at(*parse_rfc3339(point[0].get<std::string>())), 1e-9);
    }
    EXPECT_FALSE(chart["series"].contains("ph"));
  }
}

TEST_F(Api, NamesAWrongParameter) {
  for (const auto* query : {"chart?from=yesterday", "chart?points=0", "chart?points=1e9", "chart?points=1.5",
                            "chart?from=1970-01-01T00:00:00Z", "alerts?from=2030-01-01T00:00:00Z", "meals?limit=-1"}) {
    const auto reply = get(std::string("/api/ponds/p1/") + query);
    EXPECT_EQ(reply.status, 400) << query;
    EXPECT_EQ(reply.parsed()["error"], "bad_request") << query;
  }
}

TEST_F(Api, ShowsLastNightsUnacknowledgedDips) {
  auto seen = ended_alert("seen", evening - 17h, Level::severe);
  seen.acknowledged_by = "Mei";
  seen.unseen = Level::none;
  store_changes({.alerts = {ended_alert("missed", evening - 18h, Level::severe), seen,
                            ended_alert("slight", evening - 16h, Level::light),
                            ended_alert("old", evening - 50h, Level::severe)}});
  const auto recovered = get("/api/overview").parsed()["recovered"];
  ASSERT_EQ(recovered.size(), 1U);
  EXPECT_EQ(recovered[0]["id"], "missed");
  EXPECT_EQ(recovered[0]["pond_name"], "Pond p1");
  EXPECT_TRUE(get("/api/ponds/p2").parsed()["recovered"].empty());
  EXPECT_EQ(get("/api/alerts").parsed()["alerts"].size(), 4U);
  EXPECT_EQ(get("/api/ponds/p1/chart").parsed()["alerts"].size(), 2U);
}

TEST_F(Api, PagesThroughAlertsThatBeganAtTheSameMoment) {
  store::Changes changes;
  for (int n = 0; n < 45; ++n) {
    changes.alerts.push_back(ended_alert(std::to_string(n), evening - 5h - n / 20 * 1500ms, Level::severe));
  }
  store_changes(changes);
  for (const std::string path : {"/api/alerts", "/api/ponds/p1/alerts"}) {
    for (const int limit : {1, 4, 15, 45}) {
      std::vector<std::string> ids;
      for (bool more = true; more && ids.size() <= 45;) {
        const auto page =
            get(fmt::format("{}?limit={}{}", path, limit, ids.empty() ? "" : "&after=" + ids.back())).parsed();
        ASSERT_FALSE(page["alerts"].empty());
        for (const auto& alert : page["alerts"]) ids.push_back(alert["id"]);
        more = page["more"];
      }
      EXPECT_EQ(ids.size(), 45U) << limit;
      EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 45U) << limit;
    }
  }
  EXPECT_EQ(get("/api/alerts?after=unheard-of").status, 400);
}

TEST_F(Api, APageOfAlertsBringsTheStartOfItsIncidents) {
  auto warning = ended_alert("warning", evening - 2h, Level::severe);
  warning.incident = "fall";
  store_changes({.alerts = {open_alert("fall", evening - 4h, Level::light), warning}});
  const auto page = get("/api/alerts?limit=1").parsed();
  EXPECT_EQ(page["alerts"][0]["id"], "warning");
  EXPECT_EQ(page["first_alerts"][0]["id"], "fall");
  EXPECT_TRUE(get("/api/alerts").parsed()["first_alerts"].empty());
}

TEST_F(Api, TheLogGivesAnOpenAlertsPresentValue) {
  auto alert = open_alert("a", evening - 1h, Level::severe);
  alert.announced = alert.latest = {2.4, alert.since};
  store_changes({.alerts = {alert}});
  alert.latest = {0.36, evening - 5min};
  alert.trend = Trend::falling;
  backend_.change([&](auto& facts) { facts.ponds[0].state.alerts = {alert}; });
  const auto listed = get("/api/alerts").parsed()["alerts"][0];
  EXPECT_EQ(listed["value"], 0.36);
  EXPECT_THAT(listed["message"].get<std::string>(), HasSubstr("0.36 mg/L and falling"));
}

TEST_F(Api, EveryPageHearsOfEachRingingIncidentOnce) {
  auto warning = open_alert("warning", evening, Level::severe);
  warning.incident = "fall";
  auto answered = open_alert("answered", evening, Level::severe);
  answered.acknowledged_by = "Mei";
  backend_.change([&](auto& facts) {
    facts.ponds[0].state.alerts = {open_alert("fall", evening, Level::severe), warning, answered,
                                   open_alert("mild", evening, Level::medium)};
  });
  const auto expected = json::parse(R"([{"incident":"fall","pond":"p1","pond_name":"Pond p1"}])");
  for (const auto* path : {"/api/overview", "/api/ponds/p2", "/api/alerts"}) {
    EXPECT_EQ(get(path).parsed()["ringing"], expected) << path;
  }
}

TEST_F(Api, TheOverviewGivesEachPondsBands) {
  server_.reset();
  farm_.add({"tank", "Tank", must(find_species("rainbow_trout"))});
  backend_.change([](auto& facts) { facts.ponds.push_back({"tank"}); });
  restart();
  const auto overview = get("/api/overview").parsed();
  EXPECT_EQ(overview["band_sets"].size(), 2U);
  for (const auto& pond : overview["ponds"]) {
    const auto& oxygen = overview["band_sets"][pond["band_set"].get<std::size_t>()]["do_mg_l"];
    EXPECT_EQ(oxygen["over"].is_array(), pond["id"] == "tank");
  }
}

TEST_F(Api, ListsTheNewestMealsHoweverOld) {
  store::Changes changes;
  for (const int days : {400, 90, 1}) {
    const auto time = evening - days * 24h;
    changes.meals.push_back({"p1", {std::to_string(days), time, time + 15min, 500, "table", 500}});
  }
  store_changes(changes);
  const auto meals = get("/api/ponds/p1/meals?from=1970-01-01T00:00:00Z&limit=2").parsed()["meals"];
  ASSERT_EQ(meals.size(), 2U);
  EXPECT_EQ(meals[0]["id"], "1");
  EXPECT_EQ(meals[1]["id"], "90");
  EXPECT_TRUE(meals[0]["result"].is_null());
  EXPECT_EQ(get("/api/ponds/p1/meals").parsed()["meals"].size(), 1U);
}

TEST_F(Api, TellsWhichRecordsCount) {
  const auto stored = [](Record record, Verdict verdict) {
    return StoredRecord{"p1", std::move(record), evening, verdict};
  };
  store_changes({.records = {stored({"s", evening - 240h, "", record::Stocking{1000, 10}}, Verdict::accepted),
                             stored({"w", evening - 1h, "", record::Weighing{120}}, Verdict::questioned),
                             stored({"w2", evening - 1h, "", record::Weighing{12}, "w"}, Verdict::accepted),
                             stored({"m", evening, "", record::Mortality{900}}, Verdict::questioned)}});
  std::vector<std::string> standings;
  const auto records = get("/api/ponds/p1/records").parsed();
  for (const auto& entry : records["records"]) standings.push_back(entry["standing"]);
  EXPECT_THAT(standings, testing::ElementsAre("questioned", "effective", "replaced", "effective"));
  EXPECT_EQ(get("/api/ponds/p1/crops").parsed()["crops"][0]["count"], 1000);
  EXPECT_THAT(get("/api/ponds/p1/report?crop=1").body, HasSubstr("Pond p1"));
  EXPECT_EQ(get("/api/ponds/p1/report?crop=2").status, 400);
}

TEST_F(Api, ADamagedDatabaseHidesNoWater) {
  store_changes({});
  must(write_file(store::database_path(farm_.data_dir), std::string(8192, 'x')));
  EXPECT_EQ(get("/api/overview").parsed()["ponds"].size(), 3U);
  EXPECT_EQ(get("/api/ponds/p1").status, 200);
  EXPECT_EQ(get("/api/ponds/p1/chart").parsed()["error"], "no_history");
}

TEST_F(Api, PassesChangesToTheDaemonAndReturnsItsVerdict) {
  EXPECT_EQ(post("/api/ponds/p1/records", {{"id", "r1"}, {"type", "hold"}, {"by", "Mei"}}).parsed()["verdict"],
            "accepted");
  EXPECT_EQ(post("/api/ponds/_farm/acks", {{"id", "a1"}}).status, 200);
  const auto submitted = backend_.facts().submitted;
  ASSERT_EQ(submitted.size(), 2U);
  EXPECT_EQ(submitted[0].payload["by"], "Mei");
  EXPECT_EQ(submitted[1].pond, whole_farm);
  EXPECT_EQ(submitted[1].inbox, Inbox::alert_ack);
  EXPECT_EQ(submitted[1].payload["by"], "dashboard");

  backend_.change([](auto& facts) { facts.receipt = Receipt{"r2", Verdict::refused, "no such type"}; });
  const auto refused = post("/api/ponds/p1/records", {{"id", "r2"}});
  EXPECT_EQ(refused.status, 422);
  EXPECT_EQ(refused.parsed()["message"], "no such type");
  backend_.change([](auto& facts) { facts.receipt = fail("the loop is busy"); });
  EXPECT_EQ(post("/api/ponds/p1/records", {{"id", "r3"}}).status, 503);
  EXPECT_EQ(post("/api/ponds/p1/records", json::array()).status, 400);
  EXPECT_EQ(post("/api/ponds/p9/records", {{"id", "r4"}}).status, 404);
}

TEST_F(Api, AHandReadingCannotPoseAsAProbeOrCarryATypo) {
  for (const auto* body :
       {R"({"do_mg_l":46})", R"({"do_mg_l":"4"})", "{}", R"({"do_mg_l":0,"ph":null,"temperature_c":0})",
        R"({"do_mg_l":4,"time":"noon"})", R"({"do_mg_l":4,"time":"2026-03-02T21:00:00Z"})"}) {
    EXPECT_EQ(post("/api/ponds/p1/readings", json::parse(body)).status, 422) << body;
  }
  EXPECT_EQ(post("/api/ponds/p1/readings", {{"do_mg_l", 4.6}, {"sensor", "sonde-1"}, {"seq", 5}}).status, 200);
  const auto submitted = backend_.facts().submitted;
  ASSERT_EQ(submitted.size(), 1U);
  EXPECT_EQ(submitted[0].inbox, Inbox::record);
  EXPECT_EQ(submitted[0].payload["type"], "reading");
  EXPECT_EQ(submitted[0].payload["by"], "dashboard");
  EXPECT_EQ(submitted[0].payload["values"], json({{"do_mg_l", 4.6}}));
  EXPECT_FALSE(submitted[0].payload.contains("sensor"));
}

TEST_F(Api, OnlyTheSameHandReadingAtTheSameTimeIsAResend) {
  const auto id_of = [&](const json& body) {
    post("/api/ponds/p1/readings", body);
    return backend_.facts().submitted.back().payload["id"];
  };
  const auto first = id_of({{"do_mg_l", 7.2}, {"time", "2026-03-01T20:00:00Z"}});
  EXPECT_EQ(id_of({{"do_mg_l", 7.2}, {"time", "2026-03-01T21:00:00+01:00"}}), first);
  EXPECT_NE(id_of({{"do_mg_l", 2.2}, {"time", "2026-03-01T20:00:00Z"}}), first);
  EXPECT_NE(id_of({{"ph", 7.2}, {"time", "2026-03-01T20:00:00Z"}}), first);
  EXPECT_NE(id_of({{"do_mg_l", 7.2}, {"time", "2026-03-01T20:01:00Z"}}), first);
  EXPECT_NE(id_of({{"do_mg_l", 7.2}}), id_of({{"do_mg_l", 7.2}}));
}

TEST_F(Api, HealthSaysThatNobodyCanBeWokenWithoutFailing) {
  EXPECT_EQ(get("/healthz").parsed()["can_wake"], true);
  backend_.change([](auto& facts) { facts.health.reach = Reach::none; });
  const auto health = get("/healthz");
  EXPECT_EQ(health.status, 200);
  EXPECT_EQ(health.parsed()["can_wake"], false);
  EXPECT_EQ(get("/api/overview").parsed()["health"]["reach"], "none");
  EXPECT_THAT(get("/metrics").body, HasSubstr("\npondwatch_can_wake 0\n"));
}

TEST_F(Api, HealthFailsWithAnyPart) {
  EXPECT_EQ(get("/healthz").status, 200);
  for (const auto part : {&Health::broker_connected, &Health::storage_well, &Health::loop_alive}) {
    backend_.change([&](auto& facts) {
      facts.health = {true, true, true};
      facts.health.*part = false;
    });
    EXPECT_EQ(get("/healthz").status, 503);
  }
}

TEST_F(Api, MetricsEscapeLabelsAndLeaveOutTheUnknown) {
  const auto text = get("/metrics").body;
  EXPECT_THAT(text, HasSubstr("# TYPE pondwatch_readings_total counter\npondwatch_readings_total 7\n"));
  EXPECT_THAT(text, HasSubstr("\n"
                              R"(pondwatch_do_mg_l{pond="<script>\"塘\\ ?%"} 6.5)"
                              "\n"));
  EXPECT_THAT(text, HasSubstr("\npondwatch_level{pond=\"p1\"} 0\n"));
  EXPECT_THAT(text, Not(HasSubstr("pondwatch_ph{")));
}

TEST_F(Api, ServesThePageFromTheExecutable) {
  const auto page = get("/");
  EXPECT_THAT(page.body, HasSubstr("app.js"));
  EXPECT_THAT(page.header("Content-Security-Policy"), HasSubstr("script-src 'self';"));
  EXPECT_EQ(get("/", {{"If-None-Match", page.header("ETag")}}).status, 304);
  const auto charts = get("/dygraph.min.js", {{"Accept-Encoding", "br, gzip"}});
  EXPECT_EQ(charts.header("Content-Encoding"), "gzip");
  EXPECT_THAT(charts.body, HasSubstr("Dygraph"));
  EXPECT_EQ(get("/strings.zh.json").parsed()["web.nav.ponds"], "池塘");
}

}  // namespace
}  // namespace pondwatch::web
