#include "tests/e2e/faults/farm_box.hpp"

#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "proto/codec/messages.hpp"
#include "proto/codec/topics.hpp"
#include "proto/system/clock.hpp"

namespace pondwatch::test {
namespace {

std::string box_topic(std::string_view pond, Channel channel) { return pond_topic("farm", pond, channel); }

std::vector<std::string> box_filters() {
  std::vector<std::string> filters{status_topic("farm")};
  for (const auto channel : {Channel::alert, Channel::feed, Channel::telemetry_ack, Channel::receipt}) {
    filters.push_back(box_topic("+", channel));
  }
  return filters;
}

void require(bool happened, std::string_view what) {
  if (!happened) throw std::runtime_error(fmt::format("waited in vain for {}", what));
}

Descriptor datagram_socket(const Path& path) {
  Descriptor socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  path.string().copy(address.sun_path, sizeof address.sun_path - 1);
  if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error(file_error("bind", path).message);
  }
  return socket;
}

}  // namespace

FarmBox::FarmBox(const BrokerOptions& options)
    : broker(options),
      client(broker, box_filters()),
      config{.mqtt_url = broker.url(), .ponds = {"p1", "p2", "p3"}, .pond_keys = "meals = []"} {
  must(make_folder(folder / "synced"));
  save_config();
}

FarmBox::~FarmBox() {
  if (std::uncaught_exceptions() > 0) ADD_FAILURE() << "the test was cut short";  // Has the daemon's log printed.
  if (daemon) stop();
}

void FarmBox::launch(Environment environment) {
  // AddressSanitizer refuses to start behind a preloaded library, and an allocator that reads the clock hangs in
  // libfaketime's start-up.
  for (const char* options : {"ASAN_OPTIONS", "TSAN_OPTIONS"}) {
    const char* inherited = std::getenv(options);
    environment[options] = fmt::format("{}:verify_asan_link_order=0:allocator_release_to_os_interval_ms=-1",
                                       inherited == nullptr ? "" : inherited);
  }
  environment["NOTIFY_SOCKET"] = folder / "watchdog";
  daemon.emplace(pondwatch_command({"serve", "--config", config_file()}), environment);
}

void FarmBox::start(const Environment& environment) {
  const auto times_online = [&] {
    return std::ranges::count(client.messages(status_topic("farm")), encode(FarmStatus{true}), &MqttMessage::payload);
  };
  const auto before = times_online();
  launch(environment);
  wait_until([&] { return times_online() > before || !daemon->running(); });
  require(times_online() > before, "the daemon to come online");
}

void FarmBox::stop() {
  EXPECT_EQ(daemon->stop(), 0);
  bury();
}

void FarmBox::kill() {
  EXPECT_TRUE(daemon->running());
  daemon->kill();
  bury();
}

void FarmBox::bury() {
  EXPECT_THAT(daemon->err(), ::testing::Not(::testing::ContainsRegex("Sanitizer|runtime error:")));
  daemon.reset();
}

void FarmBox::cut_power() {
  kill();
  for (const auto& entry : std::filesystem::recursive_directory_iterator(data())) {
    if (!entry.is_regular_file()) continue;
    folder.write(entry.path(), contents(folder / "synced" / entry.path().filename()));
  }
}

Environment FarmBox::faulty_disk(Millis sync_takes) const {
  return {{"LD_PRELOAD", std::filesystem::read_symlink("/proc/self/exe").replace_filename("libfaulty_disk.so")},
          {"FAULTY_DISK", std::filesystem::weakly_canonical(data())},
          {"FAULTY_DISK_FULL", folder / "full"},
          {"FAULTY_DISK_SYNCED", folder / "synced"},
          {"FAULTY_DISK_SYNC_MS", std::to_string(sync_takes.count())}};
}

void FarmBox::set_disk_full(bool full) const {
  if (full) {
    folder.write("full", "");
  } else {
    std::filesystem::remove(folder / "full");
  }
}

Environment FarmBox::faulty_clock() const {
  require(std::filesystem::exists(FAKETIME_LIBRARY), "libfaketime, which is not installed");
  return {{"LD_PRELOAD", FAKETIME_LIBRARY},
          {"FAKETIME_TIMESTAMP_FILE", folder / "offset"},
          {"FAKETIME_NO_CACHE", "1"},
          {"FAKETIME_DONT_FAKE_MONOTONIC", "1"}};
}

void FarmBox::set_clock_offset(Millis offset) const {
  must(write_file(folder / "offset", fmt::format("{:+}\n", offset / 1s)));
}

void FarmBox::stock() {
  EXPECT_EQ(send_record("p1", R"("type":"stocking","count":100000,"mean_weight_g":10)").verdict, Verdict::accepted);
  send_oxygen("p1", 7);
}

void FarmBox::schedule_meal() {
  const Time meal = std::chrono::ceil<std::chrono::seconds>(Clock().now().wall);
  config.pond_keys = fmt::format(R"(meals = ["{}"])", Zone().format(meal, "%H:%M:%S").substr(0, 8));
  save_config();
}

void FarmBox::send_oxygen(std::string_view pond, double mg_l) {
  client.publish(box_topic(pond, Channel::telemetry), fmt::format(R"({{"temperature_c":28,"do_mg_l":{}}})", mg_l));
}

// A number keeps its time, as one that comes with another is no repeat.
std::string FarmBox::numbered_reading(std::int64_t seq) {
  const std::lock_guard lock(reading_times_mutex_);
  Reading reading{reading_times_.try_emplace(seq, Clock().now().wall).first->second, "sonde", "boot-1", seq};
  reading.values[Quantity::temperature] = 28;
  reading.values[Quantity::oxygen] = 6.5 + static_cast<double>(seq % 50) / 100;
  return encode(reading);
}

void FarmBox::send_numbered(std::int64_t seq) {
  client.publish(box_topic("p1", Channel::telemetry), numbered_reading(seq));
}

void FarmBox::send_numbered(std::int64_t first, std::int64_t last) {
  for (auto seq = first; seq < last; ++seq) {
    const MqttMessage message{box_topic("p1", Channel::telemetry), numbered_reading(seq)};
    require(wait_until([&] { return client.client().publish(message); }), "the broker");
  }
  send_numbered(last);
}

Receipt FarmBox::send_record(std::string_view pond, std::string_view fields) {
  const auto id = fmt::format(R"("id":"r{}")", ++records_sent_);
  client.publish(box_topic(pond, Channel::record), fmt::format("{{{},{}}}", id, fields));
  const auto receipt = client.wait_for(box_topic(pond, Channel::receipt), id);
  require(receipt.has_value(), "a receipt");
  return must(decode_receipt(receipt->payload));
}

void FarmBox::settle() {
  EXPECT_EQ(send_record("p3", R"("type":"lab","values":{"secchi_cm":30})").verdict, Verdict::accepted);
}

Alert FarmBox::await_alert(std::string_view what, const std::function<bool(const Alert&)>& match) const {
  const auto heard = client.wait_for(box_topic("+", Channel::alert), [&](const MqttMessage& message) {
    return match(must(decode_alert(message.payload)));
  });
  require(heard.has_value(), what);
  return must(decode_alert(heard->payload));
}

Alert FarmBox::await_water_alarm(std::string_view pond) const {
  return await_alert("a severe water alarm", [&](const Alert& alert) {
    return alert.pond == pond && alert.subject.kind == AlertKind::water && alert.level == Level::severe;
  });
}

Alert FarmBox::await_system_alert(std::string_view cause, AlertEvent event) const {
  return await_alert(fmt::format("the alert {} to be {}", cause, name(event)), [&](const Alert& alert) {
    return alert.subject.kind == AlertKind::system && alert.subject.cause == cause && alert.event == event;
  });
}

void FarmBox::await_meal() const {
  require(wait_until([&] { return !doses().empty(); }), "a meal");
}

void FarmBox::await_feeding_turn() const {
  // Feeding resumes a second after the connection, and a meal that has to wait is tried every two seconds. Between
  // the first report and the fourth, the loop has turned for three.
  constexpr int reports_needed = 4;
  // Open only while it is read, since a full socket would block the daemon.
  std::filesystem::remove(folder / "watchdog");
  const auto watchdog = datagram_socket(folder / "watchdog");
  int reports = 0;
  const auto enough_reports = [&] {
    std::array<char, 64> report{};
    const auto size = ::recv(watchdog.get(), report.data(), report.size() - 1, 0);
    if (size > 0 && std::string_view(report.data()) == "WATCHDOG=1") ++reports;
    return reports >= reports_needed;
  };
  require(wait_until(enough_reports), "the daemon's loop to turn");
}

std::map<std::string, std::set<double>> FarmBox::doses() const {
  std::map<std::string, std::set<double>> amounts;
  for (const auto& message : client.messages(box_topic("+", Channel::feed))) {
    const auto command = must(decode_feed_command(message.payload));
    if (command.amount_g > 0) amounts[command.id].insert(command.amount_g);
  }
  return amounts;
}

void FarmBox::expect_one_dose() const {
  EXPECT_THAT(doses(), ::testing::ElementsAre(::testing::Pair(::testing::_, ::testing::SizeIs(1))));
}

std::set<std::int64_t> FarmBox::acknowledged() const {
  std::set<std::int64_t> numbers;
  for (const auto& message : client.messages(box_topic("p1", Channel::telemetry_ack))) {
    for (const auto [first, last] : must(decode_telemetry_ack(message.payload)).stored) {
      for (auto seq = first; seq <= last; ++seq) numbers.insert(numbers.end(), seq);
    }
  }
  return numbers;
}

std::vector<std::int64_t> FarmBox::stored_numbers() const {
  std::vector<std::int64_t> numbers;
  must(reader().each_reading("p1", [&](const LoggedReading& logged) {
    if (logged.reading.seq) numbers.push_back(*logged.reading.seq);
  }));
  std::ranges::sort(numbers);
  return numbers;
}

void FarmBox::expect_stored(std::int64_t last) const {
  std::vector<std::int64_t> expected(static_cast<std::size_t>(last));
  std::iota(expected.begin(), expected.end(), 1);
  const auto stored = stored_numbers();
  EXPECT_TRUE(stored == expected) << stored.size() << " stored of " << last;
  std::int64_t sampled = 0;
  must(reader().each_sample(std::nullopt, {}, [&](std::string_view /*pond*/, const store::Sample& sample) {
    sampled += sample.of[Quantity::oxygen].count;
  }));
  EXPECT_EQ(sampled, must(reader().holdings()).readings);
}

SensorStream::SensorStream(std::function<void(std::int64_t)> send)
    : thread_([this, send = std::move(send)](const std::stop_token& stop) {
        constexpr auto reading_period = 2ms;
        for (; !stop.stop_requested(); std::this_thread::sleep_for(reading_period)) {
          send(sent_ + 1);
          ++sent_;
        }
      }) {}

void SensorStream::await_more(std::int64_t count) const {
  const auto target = sent_ + count;
  require(wait_until([&] { return sent_ >= target; }), "the sensors");
}

std::int64_t SensorStream::finish() {
  thread_.request_stop();
  thread_.join();
  return sent_;
}

}  // namespace pondwatch::test
