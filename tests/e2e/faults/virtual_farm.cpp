#include "tests/e2e/faults/virtual_farm.hpp"

#include <algorithm>

#include "proto/codec/messages.hpp"
#include "service/farm/notices/notice_text.hpp"
#include "service/learning/model_loader.hpp"

namespace pondwatch::test {
namespace {

constexpr Time first_day = std::chrono::sys_days{std::chrono::year{2030} / 1 / 1};
constexpr Millis tick_length = sample_period;
constexpr Millis reading_gap = 3 * tick_length;
constexpr int crop_days = 120;

std::shared_ptr<const Config> virtual_config(const TempFolder& folder, int ponds) {
  FarmConfig farm{.ponds = {}, .pond_keys = R"(meals = ["09:00", "21:00"])"};
  farm.extra = "[[notify.contacts]]\nname = 'watch'\nntfy = 'http://127.0.0.1:9/never-called'\n";
  for (int number = 1; number <= ponds; ++number) farm.ponds.push_back(fmt::format("p{}", number));
  return std::make_shared<const Config>(must(load_config(write_config(folder, farm))));
}

}  // namespace

void FarmWitness::hear(const Alert& alert) {
  open_[alert.id] = alert;
  if (alert.level == Level::none) open_.erase(alert.id);
}

bool FarmWitness::hear(const std::string& pond, const FeedCommand& command, Time true_time) {
  if (command.amount_g <= 0) return false;
  if (const auto last = last_dose_.find(pond); last != last_dose_.end()) {
    if (last->second.command.id == command.id) {
      EXPECT_EQ(command.amount_g, last->second.command.amount_g) << command.id;
      return false;
    }
    EXPECT_GT(command.time, last->second.command.time) << command.id;
    // Meals are 12 hours apart, and the clock is wrong by up to 3 hours in either direction.
    EXPECT_GT(true_time - last->second.true_time, 5h) << command.id;
  }
  last_dose_[pond] = {command, true_time};
  ++meals;
  return true;
}

bool FarmWitness::oxygen_alarm(std::string_view pond) const {
  return std::ranges::any_of(open_, [&](const auto& entry) {
    const Alert& alert = entry.second;
    return alert.pond == pond && alert.subject == Subject{AlertKind::water, Quantity::oxygen} &&
           alert.level == Level::severe;
  });
}

bool FarmWitness::loud_alert(std::string_view pond) const {
  return std::ranges::any_of(open_, [&](const auto& entry) {
    const Alert& alert = entry.second;
    return (alert.pond == pond || alert.pond == whole_farm) && alert.level >= Level::medium;
  });
}

void FarmWitness::check_readings(const store::Reader& reader) {
  must(reader.each_reading(std::nullopt, [&](const LoggedReading& logged) {
    if (const auto found = unchecked_.find({logged.pond, *logged.reading.seq}); found != unchecked_.end()) {
      ++found->second;
    }
  }));
  for (const auto& [reading, copies] : std::exchange(unchecked_, {})) {
    ASSERT_EQ(copies, 1) << "reading " << reading.second << " of " << reading.first;
    ++readings;
  }
}

VirtualFarm::VirtualFarm(int ponds, std::uint64_t seed)
    : config_(virtual_config(folder_, ponds)), dice_(seed), time_(first_day) {
  must(make_folder(config_->farm.data_dir));
  const ModelLoader loader(config_->farm, config_->learning, {});
  models_ = loader.models();
  for (const auto& pond : config_->farm.ponds()) stations_.push_back({pond.id, stations_.size() % 2 == 1});
}

LoopTime VirtualFarm::loop_time() const {
  const auto steady = time_ - started_;
  return {{time_ + clock_error_, steady}, steady};
}

void VirtualFarm::run_day(bool with_restarts) {
  if (day_++ % crop_days == 0) start_crops();
  for (const auto end = time_ + 24h; time_ < end && !::testing::Test::HasFailure(); time_ += tick_length) {
    tick(with_restarts);
  }
  witness.check_readings(must(store::Reader::open(config_->farm.data_dir)));
}

void VirtualFarm::start_crops() {
  const auto& species = config_->farm.ponds().front().species;
  for (auto& station : stations_) {
    const auto enter = [&](std::string_view step, const std::string& fields) {
      const auto id = fmt::format("{}-{}-{}", station.id, day_, step);
      records_[id] = {station.id, fmt::format(R"({{"id":"{}","confirmed":true,{}}})", id, fields)};
    };
    if (station.pond) enter("harvest", R"("type":"harvest","weight_kg":1500,"final":true)");
    const auto kind = station.on_box_clock ? sim::PondKind::aerated : sim::PondKind::green;
    const auto traits = sim::random_traits(species, kind, dice_());
    // Besides the random trouble, so that even a short run meets severe water.
    const std::vector<sim::Event> trouble{{sim::EventKind::algae_crash, time_ + 30h, 48h},
                                          {sim::EventKind::aerator_failure, time_ + 42h, 12h}};
    station.pond.emplace(sim::PondSetup{species, traits, {.probe_fault = 0.2}, trouble, time_, Zone(), dice_()});
    enter("stocking", fmt::format(R"("type":"stocking","count":{:.0f},"mean_weight_g":{:.1f})", traits.count,
                                  traits.mean_weight_g));
  }
}

void VirtualFarm::tick(bool with_restarts) {
  if (time_ >= clock_right_at_) clock_error_ = 0ms;
  if (!engine_ && time_ >= daemon_back_) start_daemon();
  if (roll(4h / tick_length) == 0) cause_fault(with_restarts);
  for (const auto& [id, record] : records_) send(record.first, Channel::record, record.second);
  for (auto& station : stations_) run_driver(station);
  if (engine_) {
    journal_queue();
    engine_->turn(inbox_->take(0ms), loop_time(), {.connected = broker_up()});
  }
  for (auto& station : stations_) check_alarms(station);
}

void VirtualFarm::cause_fault(bool with_restarts) {
  const auto up_to = [&](Millis longest) { return (1 + roll(static_cast<int>(longest / tick_length))) * tick_length; };
  const auto mistime = [&](std::string_view fault, Millis error) {
    if (clock_error_ != 0ms) return;
    ++faults[fault];
    clock_error_ = error;
    clock_right_at_ = time_ + up_to(2h);
  };
  const int fault = roll(with_restarts && engine_ ? 8 : 4);
  if (fault == 0) {
    ++faults["broker loss"];
    broker_back_ = time_ + up_to(1h);
    queue_.clear();
  } else if (fault <= 2) {
    ++faults["late backlog"];
    stations_[dice_() % stations_.size()].radio_back = time_ + up_to(5h);
  } else if (fault == 3) {
    mistime("clock step", roll(2) == 0 ? up_to(3h) : -up_to(3h));
  } else {
    end_daemon(fault == 4 ? "restart" : fault == 5 ? "crash" : "power cut");
    daemon_back_ = time_ + up_to(20min);
    if (fault == 7) mistime("boot in the past", roll(2) == 0 ? Millis(-24h) : Time{} - time_);
  }
}

void VirtualFarm::start_daemon() {
  started_ = time_;
  const auto at = loop_time();
  inbox_.emplace(config_->farm.data_dir / "journal");
  inbox_->close();  // With one thread, a full inbox must not wait for the loop.
  notice_file_.emplace(config_->farm.data_dir / "outbox.db");
  const Engine::Ports ports{.publish = std::bind_front(&VirtualFarm::take_published, this),
                            .page = std::bind_front(&VirtualFarm::take_paging, this),
                            .on_synced = [this](std::int64_t ticket) { inbox_->release(ticket); }};
  const Engine::Start start{first_day, at.now.wall, std::to_string(++runs_), notice_file_->load(at.now)};
  auto store = must(store::Store::open(config_->farm.data_dir, at.now));
  engine_ = must(Engine::start(config_, std::move(store), models_, ports, start, at.now));
  must(engine_->recover(*inbox_, at));
}

// It ends in the middle of its work, with messages that the broker has let go of and the database does not have.
void VirtualFarm::end_daemon(std::string_view how) {
  ++faults[how];
  for (auto& station : stations_) run_driver(station);
  journal_queue();
  if (how == "restart") {
    engine_->turn(inbox_->take(0ms), loop_time(), {.connected = false});
    inbox_->seal();
    must(engine_->flush(loop_time()));
  }
  engine_.reset();
  inbox_.reset();
  if (how == "power cut") std::filesystem::remove_all(config_->farm.data_dir / "journal");
}

// The current reading goes first, then whatever has not been acknowledged.
void VirtualFarm::run_driver(Station& station) {
  const bool linked = broker_up() && time_ >= station.radio_back;
  const bool due = (time_ - first_day) % reading_gap == 0ms && station.pond->time() < time_;
  station.pond->advance_to(time_);
  if (const auto values = due ? station.pond->read() : std::nullopt) {
    Reading reading{time_ + (station.on_box_clock ? clock_error_ : 0ms), "sonde", "boot-1", ++station.seq, *values};
    auto payload = encode(reading);
    screen(reading);
    station.spool[station.seq] = {std::move(payload), any_known(reading.values)};
    const auto oxygen = reading.values[Quantity::oxygen];
    const auto& band = config_->farm.ponds().front().species.bands[Quantity::oxygen];
    station.reported_severe = linked && oxygen && band.level(*oxygen) == Level::severe;
  }
  if (!linked) return;
  for (auto entry = station.spool.rbegin(); entry != station.spool.rend(); ++entry) {
    auto& [payload, has_values, sent] = entry->second;
    if (sent && time_ - *sent < 10min) continue;
    sent = time_;
    send(station.id, Channel::telemetry, payload);
  }
}

void VirtualFarm::send(std::string_view pond, Channel channel, std::string payload) {
  if (!broker_up()) return;
  queue_.push_back({pond_topic("farm", pond, channel), std::move(payload)});
  if (roll(50) != 0) return;
  ++faults["duplicate"];
  queue_.push_back(queue_.back());
}

void VirtualFarm::journal_queue() {
  for (auto& message : std::exchange(queue_, {})) {
    inbox_->post({{0, loop_time().now.wall, false, std::move(message.topic), std::move(message.payload)}});
  }
}

void VirtualFarm::take_paging(const notify::Paging& paging, const notify::Memory& memory) {
  const auto now = loop_time().now;
  notice_file_->save(memory, now);
  for (const auto& notification : paging.notifications) {
    engine_->notified(notification, {}, now);
    if (notify::batch_priority(notification.batch) != notify::Priority::rings) continue;
    ++rings;
    for (const auto& notice : notification.batch.notices) {
      const auto station = std::ranges::find(stations_, notice.alert.pond, &Station::id);
      if (station != stations_.end()) station->alarmed_unrung_for = 0ms;
    }
  }
}

bool VirtualFarm::take_published(const MqttMessage& message, const MqttClient::Delivered& delivered) {
  if (!broker_up()) return false;
  if (delivered) delivered(roll(20) != 0);  // A lost confirmation has it sent again.
  if (message.topic == siren_topic("farm")) return true;
  const auto topic = parse_topic(message.topic).value();
  const auto station = std::ranges::find(stations_, topic.pond, &Station::id);
  if (topic.channel == Channel::alert) witness.hear(must(decode_alert(message.payload)));
  if (topic.channel == Channel::receipt) records_.erase(must(decode_receipt(message.payload)).id);
  if (topic.channel == Channel::feed) {
    const auto command = must(decode_feed_command(message.payload));
    if (!witness.hear(station->id, command, time_)) return true;
    station->pond->feed(command.amount_g, 2);
    send(station->id, Channel::feed_result, encode(FeedResult{command.id, FeedStatus::dispensed, command.amount_g}));
  }
  if (topic.channel == Channel::telemetry_ack && time_ >= station->radio_back) {
    const auto ranges = must(decode_telemetry_ack(message.payload)).stored;
    std::erase_if(station->spool, [&](const auto& entry) {
      const auto covers = [&](SeqRange range) { return range.first <= entry.first && entry.first <= range.last; };
      const bool confirmed = std::ranges::any_of(ranges, covers);
      if (confirmed && entry.second.has_values) witness.note_confirmed(station->id, entry.first);
      return confirmed;
    });
  }
  return true;
}

void VirtualFarm::check_alarms(Station& station) {
  const bool heard = engine_ && broker_up();
  const auto where = [&] { return fmt::format("pond {} at {}", station.id, rfc3339(time_)); };
  if (witness.oxygen_alarm(station.id)) station.severe_unalarmed = 0;
  if (std::exchange(station.reported_severe, false) && heard) {
    ++severe_readings;
    // To a box whose clock has run ahead, a sensor's first readings look like a backlog.
    const int allowed = clock_error_ > 0ms && !station.on_box_clock ? 1 : 0;
    if (!witness.oxygen_alarm(station.id)) ++station.severe_unalarmed;
    EXPECT_LE(station.severe_unalarmed, allowed) << "a severe reading raised no alarm in " << where();
  }
  if (clock_error_ <= 0ms) station.severe_unalarmed = 0;

  // Nobody acknowledges here, so a severe alarm has to ring again and again.
  const bool alarmed = heard && witness.oxygen_alarm(station.id);
  station.alarmed_unrung_for = alarmed ? station.alarmed_unrung_for + tick_length : 0ms;
  EXPECT_LT(station.alarmed_unrung_for, 15min) << "no phone rang for " << where();

  // Whatever the probe says or leaves unsaid. A frozen one takes the longest to notice.
  const bool suffocating = heard && station.pond->truth()[Quantity::oxygen] < 2.5 && !witness.loud_alert(station.id);
  station.suffocating_for = suffocating ? station.suffocating_for + tick_length : 0ms;
  EXPECT_LT(station.suffocating_for, 200min) << "nobody was told about " << where();
}

}  // namespace pondwatch::test
