// The same stream through a live daemon, with a real broker, disk and clock, and through `replay --messages`.
#include <gmock/gmock.h>
#include <httplib.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "proto/codec/messages.hpp"
#include "service/daemon/daemon.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {
namespace {

// What was said on each topic and to each contact, without generated ids and receipt times.
class Transcript {
 public:
  void add_published(const std::string& topic, nlohmann::json payload) {
    if (topic.ends_with("/alert")) erase_times(payload);
    if (topic.ends_with("/state")) {
      for (auto& alert : payload.at("alerts")) erase_times(alert);
    }
    auto& messages = said[topic];
    // How many readings one acknowledgement covers depends on the disk's speed, and the siren is stated again and
    // again.
    if (topic.ends_with("/telemetry/ack")) messages.clear();
    const auto text = std::regex_replace(payload.dump(), generated_, "-");
    if (!topic.ends_with("/siren") || messages.empty() || messages.back() != text) messages.push_back(text);
  }
  void add_notified(const std::string& priority, const std::string& text) {
    said["watch"].push_back(priority + " " + std::regex_replace(text, time_of_day_, "HH:MM"));
  }

  std::map<std::string, std::vector<std::string>> said;

 private:
  static void erase_times(nlohmann::json& alert) {
    alert.erase("time");
    alert.erase("since");
    alert.erase("answered_at");
  }
  std::regex generated_{R"(-\d{10}-[0-9a-f]+-)"};
  std::regex time_of_day_{R"(\d\d:\d\d)"};
};

class LiveAndReplayed : public testing::Test {
 protected:
  LiveAndReplayed() {
    phone_.Post(".*", [this](const httplib::Request& request, httplib::Response& /*response*/) {
      const std::lock_guard lock(mutex_);
      live_.add_notified(request.get_header_value("Priority"), request.body);
    });
    const int port = phone_.bind_to_any_port("127.0.0.1");
    phone_thread_ = std::jthread([this] { phone_.listen_after_bind(); });
    wait_until([this] { return phone_.is_running(); });
    const auto contact = fmt::format("[[notify.contacts]]\nname = 'watch'\nntfy = 'http://127.0.0.1:{}/farm'\n", port);
    config_ = write_config(folder_, {.mqtt_url = broker_.url(),
                                     .ponds = {"p1", "p2", "p3"},
                                     .pond_keys = "meals = ['06:00', '18:00']",
                                     .extra = "[notify]\ngroup_s = 0\n" + contact});
    daemon_ = must(Daemon::start(must(load_config(config_)), {.clock = clock_, .built = meal_time - 24h}));
    daemon_thread_ = std::jthread([this] { daemon_->run(); });
    wait_until([this] { return daemon_->online(); });
  }
  ~LiveAndReplayed() override {
    if (daemon_) daemon_->stop();
    phone_.stop();
  }

  void record(const std::string& topic, const std::string& payload, Time time) {
    recording_ += fmt::format(R"({{"time":"{}","topic":"{}","payload":{}}})", rfc3339(time), topic, payload) + '\n';
  }
  void send(const std::string& pond_and_channel, const std::string& payload) {
    // Sent just before the sample's end, it could be handled on either side of it.
    wait_until([this] { return std::chrono::abs(clock_.now().wall - (meal_time - 1s)) > 2s; });
    record("pondwatch/farm/" + pond_and_channel, payload, clock_.now().wall);
    heard_.publish("pondwatch/farm/" + pond_and_channel, payload);
  }
  std::string await(const std::string& pond_and_channel, std::string_view containing) {
    return heard_.wait_for("pondwatch/farm/" + pond_and_channel, containing).value().payload;
  }
  bool phone_gets(std::size_t count) {
    return wait_until([&] {
      const std::lock_guard lock(mutex_);
      return live_.said["watch"].size() >= count;
    });
  }

  void flood_until_it_is_noticed(const std::string& topic) {
    const std::string reading = R"({"sensor":"babbler","ph":8})";
    for (int burst = 0; burst < 100 && !heard_.wait_for("pondwatch/farm/+/alert", "flood", 0ms); ++burst) {
      for (int i = 0; i < 1000; ++i) {
        record(topic, reading, clock_.now().wall);
        heard_.client().publish({topic, reading});
      }
      // The answer shows that the daemon has caught up, and so keeps both clocks' idea of the rate the same.
      const auto id = fmt::format("burst-{}", burst);
      send("_farm/record", fmt::format(R"({{"id":"{}","type":"tray","leftover_pct":0}})", id));
      await("_farm/receipt", id);
    }
  }

  Transcript stop_live() {
    recording_ += fmt::format(R"({{"time":"{}"}})", rfc3339(clock_.now().wall)) + '\n';
    daemon_->stop();
    daemon_thread_.join();
    daemon_.reset();
    await("status", "false");
    const std::lock_guard lock(mutex_);
    for (const auto& message : heard_.messages()) {
      if (!message.topic.ends_with("/status"))
        live_.add_published(message.topic, nlohmann::json::parse(message.payload));
    }
    return live_;
  }

  Transcript replay() {
    const auto result =
        run_pondwatch({"replay", "--messages", folder_.write("night.jsonl", recording_), "--config", config_});
    EXPECT_EQ(result.code, 0) << result.err;
    Transcript replayed;
    for (const auto& text : lines(result.out)) {
      const auto line = nlohmann::json::parse(text);
      if (line.contains("contact")) replayed.add_notified(line.at("priority").dump(), line.at("text"));
      if (line.contains("topic")) replayed.add_published(line.at("topic"), line.at("payload"));
    }
    replayed.said.erase("pondwatch/farm/status");
    return replayed;
  }

  static constexpr Time meal_time = std::chrono::sys_days{std::chrono::year{2030} / 3 / 1} + 6h;

 private:
  TempFolder folder_;
  Broker broker_;
  Recorder heard_{broker_,
                  {"pondwatch/farm/+", "pondwatch/farm/+/alert", "pondwatch/farm/+/state", "pondwatch/farm/+/feed",
                   "pondwatch/farm/+/receipt", "pondwatch/farm/+/telemetry/ack"}};
  Clock clock_{meal_time - 15s, 1};
  Path config_;
  std::string recording_;
  std::mutex mutex_;
  Transcript live_;
  httplib::Server phone_;
  std::jthread phone_thread_;
  std::unique_ptr<Daemon> daemon_;
  std::jthread daemon_thread_;
};

TEST_F(LiveAndReplayed, SayTheSameOfPondsRecordsAcknowledgementsMealsAndAFlood) {
  const std::string stocking =
      R"({"id":"s","time":"2030-03-01T05:00:00Z","type":"stocking","count":100000,"mean_weight_g":10})";
  const auto reading = [](int seq, double oxygen) {
    return fmt::format(R"({{"time":"2030-03-01T05:59:4{0}Z","sensor":"sonde","boot":"b","seq":{0},)"
                       R"("temperature_c":28,"do_mg_l":{1},"ph":7.9}})",
                       seq, oxygen);
  };
  send("p1/record", stocking);
  send("p2/record", stocking);
  send("p2/record", stocking);
  send("p3/record", R"({"id":"w","type":"weighing"})");
  send("p2/telemetry", reading(1, 6.5));
  send("p2/telemetry", reading(1, 6.5));
  send("p2/telemetry", reading(2, 6.4));
  send("p3/telemetry", "{garbled}");
  ASSERT_TRUE(phone_gets(1)) << "of the pond whose probe is unreadable";
  send("p1/telemetry", reading(1, 2.1));
  ASSERT_TRUE(phone_gets(2));
  const auto alarm = must(decode_alert(await("p1/alert", "severe")));
  send("p1/alert/ack", encode(AlertAck{alarm.id, "ana"}));
  ASSERT_TRUE(phone_gets(3));

  EXPECT_EQ(must(decode_feed_command(await("p1/feed", ""))).amount_g, 0);
  const auto meal = must(decode_feed_command(await("p2/feed", "")));
  EXPECT_GT(meal.amount_g, 0);
  send("p2/feed/result", encode(FeedResult{meal.id, FeedStatus::dispensed, meal.amount_g}));
  flood_until_it_is_noticed("pondwatch/farm/p2/telemetry");
  ASSERT_TRUE(phone_gets(4));

  const auto live = stop_live().said;
  const auto replayed = replay().said;
  for (const auto* topic : {"p1/state", "p2/telemetry/ack", "p3/receipt", "siren"}) {
    EXPECT_TRUE(live.contains(fmt::format("pondwatch/farm/{}", topic))) << topic;
  }
  ASSERT_EQ(live.size(), replayed.size());
  for (const auto& [to, messages] : live) EXPECT_EQ(replayed.at(to), messages) << to;
}

}  // namespace
}  // namespace pondwatch::test
