#include "service/notify/notifier.hpp"

#include <gmock/gmock.h>
#include <httplib.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "service/notify/requests.hpp"
#include "service/notify/test_alarm.hpp"
#include "tests/service/notify/fixtures.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

using ::testing::HasSubstr;

// Records each request, and answers with `status`, or not at all while that is 0.
class MockService {
 public:
  explicit MockService(int initial = 200, std::unique_ptr<httplib::Server> server = std::make_unique<httplib::Server>())
      : status(initial), server_(std::move(server)) {
    const auto handle = [this](const httplib::Request& request, httplib::Response& response) {
      const int answer = status;
      {
        const std::lock_guard lock(mutex_);
        requests_.push_back(request);
      }
      wait_until([this] { return status != 0; });
      response.status = answer == 0 ? 500 : answer;
    };
    server_->Post(".*", handle).Get(".*", handle);
    port_ = server_->bind_to_any_port("127.0.0.1");
    thread_ = std::jthread([this] { server_->listen_after_bind(); });
    wait_until([this] { return server_->is_running(); });
  }
  ~MockService() {
    status = 500;
    server_->stop();
  }

  std::string origin(std::string_view scheme = "http") const { return fmt::format("{}://127.0.0.1:{}", scheme, port_); }
  std::size_t count() const {
    const std::lock_guard lock(mutex_);
    return requests_.size();
  }
  // Waits for it.
  httplib::Request request(std::size_t index) const {
    wait_until([&] { return count() > index; });
    const std::lock_guard lock(mutex_);
    return requests_.at(index);
  }

  std::atomic<int> status;

 private:
  std::unique_ptr<httplib::Server> server_;
  mutable std::mutex mutex_;
  std::vector<httplib::Request> requests_;
  int port_ = 0;
  std::jthread thread_;
};

class Notifications : public ::testing::Test {
 protected:
  Notifications() {
    farm_.data_dir = folder_ / "data";
    farm_.add({"p1", "North"});
    folder_.write("token", "tk_secret\n");
    folder_.write("key", "whsec_c2lnbmluZyBrZXk=\n");
  }

  static std::string ntfy(const MockService& server) {
    return fmt::format("[[notify.contacts]]\nname = 'phone'\nntfy = '{}/topic'\ntoken_file = 'token'\nstep = 1\n",
                       server.origin());
  }
  static std::string webhook(const MockService& server) {
    return fmt::format("[[notify.contacts]]\nname = 'office'\nwebhook = '{}/hook'\nsecret_file = 'key'\nstep = 1\n",
                       server.origin());
  }
  NotifySettings settings(const std::string& text) const {
    return must(notify_settings_from("[notify]\ngroup_s = 0\n" + text, folder_ / "farm.toml"));
  }

  void start(const std::string& text, std::vector<Alert> open = {}, Clock clock = Clock(night, 1)) {
    notifier_.reset();
    const auto publish = [this](const MqttMessage& message) {
      const std::lock_guard lock(mutex_);
      if (broker_up_ && message.retained) retained_[message.topic] = message.payload;
      return broker_up_.load();
    };
    notifier_.emplace(settings(text), farm_, clock, publish, std::move(open));
  }

  std::string retained(const std::string& topic) {
    const std::lock_guard lock(mutex_);
    return retained_[topic];
  }
  bool becomes(const std::string& topic, std::string_view payload) {
    return wait_until([&] { return retained(topic) == payload; });
  }

  TempFolder folder_;
  FarmSettings farm_;
  std::mutex mutex_;
  std::map<std::string, std::string> retained_;
  std::atomic<bool> broker_up_ = true;
  std::optional<Notifier> notifier_;
};

TEST_F(Notifications, NtfyGetsAnUrgentAlarmAndAQuietRecovery) {
  const MockService server;
  start(ntfy(server));
  notifier_->update(oxygen_alert("p1", Level::severe));
  const auto alarm = server.request(0);
  EXPECT_EQ(alarm.path, "/topic");
  EXPECT_EQ(alarm.get_header_value("Title"), "Alarm (severe): North");
  EXPECT_EQ(alarm.get_header_value("Priority"), "5");
  EXPECT_EQ(alarm.get_header_value("Authorization"), "Bearer tk_secret");
  EXPECT_EQ(alarm.body, "03:00 Pond p1: oxygen is severe.");
  notifier_->update(oxygen_alert("p1", Level::none));
  EXPECT_EQ(server.request(1).get_header_value("Priority"), "2");
}

TEST_F(Notifications, FortyLongAlertsFitOneNtfyMessage) {
  const MockService server;
  std::vector<Alert> open;
  for (int i = 0; i < 40; ++i) {
    open.push_back(oxygen_alert(std::to_string(i), i == 39 ? Level::severe : Level::medium));
    open.back().message += std::string(200, '.');
  }
  start(ntfy(server), open);
  const auto body = server.request(0).body;
  EXPECT_LT(body.size(), 4096U);
  EXPECT_THAT(body, ::testing::StartsWith("03:00 Pond 39"));
  EXPECT_THAT(body, HasSubstr(fmt::format("And {} more", 41 - lines(body).size())));
}

TEST_F(Notifications, NamesStayTextInHeadersBodiesAndTemplates) {
  const std::string name = "<script>\r\nEmail: x {level} {{ 7*7 }} 塘";
  farm_.add({"a'b {{c}}", name});
  auto alert = oxygen_alert("a'b {{c}}", Level::severe);
  alert.message = name;
  const MockService server;
  start("home_assistant = true\n" + ntfy(server), {alert});
  const auto request = server.request(0);
  EXPECT_FALSE(request.has_header("Email"));
  EXPECT_THAT(request.get_header_value("Title"), ::testing::MatchesRegex(R"(=\?UTF-8\?B\?[A-Za-z0-9+/=]+\?=)"));
  EXPECT_EQ(request.body, "03:00 <script>? Email: x {level} {{ 7*7 }} 塘");

  const std::string topic = "homeassistant/sensor/pondwatch_farm_a-27b-20-7b-7bc-7d-7d_do_mg_l/config";
  ASSERT_TRUE(wait_until([&] { return !retained(topic).empty(); }));
  const auto config = nlohmann::json::parse(retained(topic));
  EXPECT_EQ(config["device"]["name"], name);
  EXPECT_EQ(config["value_template"], "{{ value_json['values'].get('do_mg_l') }}");
  notifier_->reload(settings(""), farm_, {});
  EXPECT_TRUE(becomes(topic, "")) << "switching discovery off removes the entities";
}

TEST(WebhookSignature, MatchesTheStandardsExample) {
  EXPECT_EQ(must(notify::webhook_signature("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek",
                                           1614265330, R"({"test": 2432232314})")),
            "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
  EXPECT_FALSE(notify::webhook_signature("whsec_!!", "id", 0, ""));
}

TEST_F(Notifications, AServerDownForADayGetsTheSameWebhookLateAfterARestart) {
  MockService server(503);
  const auto alert = oxygen_alert("p1", Level::medium);
  const Clock fast(night, 50000);
  start(webhook(server), {alert}, fast);
  const auto first = server.request(0);
  ASSERT_TRUE(wait_until([&] { return fast.now().steady > 24h && notifier_->condition().level == Level::medium; }));
  EXPECT_THAT(notifier_->condition().message,
              ::testing::AllOf(HasSubstr("office"), HasSubstr("HTTP 503"), ::testing::Not(HasSubstr("/hook"))));
  notifier_.reset();

  const MockService restored(204);
  start(webhook(restored), {alert}, Clock(fast.now().wall, 1));
  const auto late = restored.request(0);
  const auto id = late.get_header_value("webhook-id");
  EXPECT_EQ(id, first.get_header_value("webhook-id"));
  const auto timestamp = std::stoll(late.get_header_value("webhook-timestamp"));
  EXPECT_GT(from_epoch_ms(timestamp * 1000), night + 23h);
  EXPECT_EQ(late.get_header_value("webhook-signature"),
            must(notify::webhook_signature("signing key", id, timestamp, late.body)));
  const auto data = nlohmann::json::parse(late.body)["data"];
  EXPECT_EQ(data["late"], true);
  EXPECT_THAT(data["text"].get<std::string>(), ::testing::AllOf(HasSubstr("is late"), HasSubstr("2026-03-02 03:00")));
  EXPECT_EQ(data["notices"][0]["alert"]["id"], alert.id);
  EXPECT_TRUE(wait_until([&] { return notifier_->condition().message.find("again") != std::string::npos; }));
}

TEST_F(Notifications, AServerThatHangsDelaysNothingElse) {
  const MockService hanging(0);
  const MockService phone;
  start(webhook(hanging) + ntfy(phone), {oxygen_alert("p1", Level::medium)});
  hanging.request(0);
  phone.request(0);
  notifier_->update(oxygen_alert("p2", Level::severe));
  EXPECT_THAT(phone.request(1).body, HasSubstr("p2"));
  EXPECT_EQ(retained("pondwatch/farm/siren"), R"({"on":true,"ponds":["p2"]})");
  EXPECT_EQ(hanging.count(), 1U) << "its first request is still under way";

  HttpCall call({.address = {hanging.origin(), "/"}}, {}, 100ms);
  ASSERT_TRUE(wait_until([&] { return call.outcome().has_value(); }, http_time_limit / 2));
  EXPECT_FALSE(call.outcome()->has_value());
  notifier_.reset();
}

TEST_F(Notifications, GoOutEvenIfNothingCanBeWritten) {
  farm_.data_dir = folder_ / "token" / "not a folder";
  const MockService server;
  start(ntfy(server), {oxygen_alert("p1", Level::severe)});
  EXPECT_THAT(server.request(0).body, HasSubstr("severe"));
}

TEST_F(Notifications, TheSirenNeedsNoContactsAndOutlastsTheBroker) {
  broker_up_ = false;
  auto alert = oxygen_alert("p1", Level::severe);
  start("relay_topic = 'cmnd/siren/POWER'", {alert}, Clock(night, 20));
  broker_up_ = true;
  EXPECT_TRUE(becomes("cmnd/siren/POWER", "ON"));
  {
    const std::lock_guard lock(mutex_);
    retained_.clear();
  }
  notifier_->broker_connected();
  EXPECT_TRUE(becomes("pondwatch/farm/siren", R"({"on":true,"ponds":["p1"]})"));
  alert.acknowledged_by = "ana";
  notifier_->update(alert);
  EXPECT_TRUE(becomes("cmnd/siren/POWER", "OFF"));
  EXPECT_EQ(retained("pondwatch/farm/siren"), R"({"on":false,"ponds":[]})");
}

TEST_F(Notifications, TheHeartbeatBeatsOnlyWhileTheDaemonIsWell) {
  const MockService watchdog;
  const Clock fast(night, 6000);
  start(fmt::format("heartbeat_url = '{}/ping'", watchdog.origin()), {}, fast);
  wait_until([&] { return fast.now().steady > 20min; });
  EXPECT_EQ(watchdog.count(), 0U);
  notifier_->report_healthy();
  EXPECT_EQ(watchdog.request(0).path, "/ping");
  const auto beaten = fast.now().steady;
  wait_until([&] { return fast.now().steady > beaten + 30min; });
  EXPECT_EQ(watchdog.count(), 1U);
}

TEST_F(Notifications, HttpsIsVerified) {
  const std::string certificate = folder_ / "server.crt";
  const std::string key = folder_ / "server.key";
  ASSERT_EQ(run({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-subj",
                 "/CN=mock", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate})
                .code,
            0);
  const MockService server(200, std::make_unique<httplib::SSLServer>(certificate.c_str(), key.c_str()));
  const auto outcome = [&](std::optional<Path> authority) {
    const auto result =
        HttpCall({.address = {server.origin("https"), "/"}, .ca_file = std::move(authority)}).outcome(patience).value();
    return result ? "sent" : result.error().message;
  };
  EXPECT_THAT(outcome(std::nullopt), HasSubstr("certificate is refused"));
  EXPECT_EQ(server.count(), 0U);
  EXPECT_EQ(outcome(certificate), "sent");
}

TEST_F(Notifications, ATestAlarmReportsEachRouteAndNeverSilencesARealOne) {
  const MockService phone;
  const MockService office(401);
  const Broker broker;
  Recorder siren(broker);
  std::ostringstream out;
  EXPECT_FALSE(send_test_alarm({.siren = 1ms}, settings(ntfy(phone) + webhook(office)), farm_, broker.settings(), out));
  EXPECT_THAT(lines(out.str()),
              ::testing::ElementsAre("phone (step 1): sent", HasSubstr("HTTP 401; check the token"), "siren: sent"));
  EXPECT_EQ(phone.request(0).get_header_value("Title"), "Test alarm: farm");
  EXPECT_FALSE(siren.wait_for("pondwatch/farm/siren", R"("on":false)").value().retained);

  siren.clear();
  siren.publish("pondwatch/farm/siren", R"({"on":true,"ponds":["p1"]})", true);
  EXPECT_TRUE(send_test_alarm({.siren = 1ms}, settings(""), farm_, broker.settings(), out));
  siren.publish("end", "x");
  ASSERT_TRUE(siren.wait_for("end"));
  EXPECT_FALSE(siren.wait_for("pondwatch/farm/siren", R"("on":false)", 0ms));
}

}  // namespace
}  // namespace pondwatch::test
