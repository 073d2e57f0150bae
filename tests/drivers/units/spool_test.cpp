#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "drivers/runner/reading_resender.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

class SpoolTest : public testing::Test {
 protected:
  SpoolTest() { restart(); }

  void restart(std::uintmax_t limit = 64 << 20) {
    resender.reset();
    spool.reset();
    spool.emplace(must(Spool::open(folder.path(), limit)));
    now.steady = {};
    boot = fmt::format("boot{}", ++runs);
    const auto publish = [this](const std::string& pond, const Reading& reading) {
      if (connected) sent.emplace_back(pond, reading);
      return connected;
    };
    resender.emplace(*spool, ReadingResender::Options{boot, 1}, publish, now);
  }

  void measure_times(int count, const std::string& pond = "p1") {
    for (int i = 0; i < count; ++i) {
      Reading reading{.sensor = "probe"};
      reading.values[Quantity::ph] = 7.9;
      now = now + 10s;
      resender->take(pond, reading, now);
    }
  }

  void pass_time(Millis span) {
    for (const auto end = now.steady + span; now.steady < end; now = now + 1s) {
      while (resender->tick(now)) {
      }
    }
  }

  void reconnect() {
    connected = true;
    sent.clear();
    resender->start_over(now);
    pass_time(6s);
  }

  // Acts as a daemon that knows pond p1, and returns what it has confirmed.
  std::vector<Reading> confirm_sent() {
    std::vector<Reading> stored;
    for (const auto& [pond, reading] : std::exchange(sent, {})) {
      if (pond != "p1") continue;
      resender->confirm(pond, {reading.sensor, *reading.boot, {{*reading.seq, *reading.seq}}});
      stored.push_back(reading);
    }
    return stored;
  }

  [[nodiscard]] std::vector<std::int64_t> sent_seqs() const {
    std::vector<std::int64_t> seqs;
    for (const auto& [pond, reading] : sent) seqs.push_back(*reading.seq);
    return seqs;
  }

  TempFolder folder;
  Now now{from_epoch_ms(1'777'876'200'000)};
  int runs = 0;
  std::string boot;
  bool connected = false;
  std::vector<std::pair<std::string, Reading>> sent;
  std::optional<Spool> spool;
  std::optional<ReadingResender> resender;
};

TEST_F(SpoolTest, TheNewestReadingGoesFirstAndTheBacklogInWindows) {
  measure_times(1200);
  reconnect();
  ASSERT_EQ(sent.size(), 1 + ReadingResender::window);
  EXPECT_EQ(sent_seqs().front(), 1199);
  std::size_t stored = 0;
  for (int round = 0; round < 4; ++round, pass_time(1s)) stored += confirm_sent().size();
  EXPECT_EQ(stored, 1200);
  pass_time(10min);
  EXPECT_TRUE(sent.empty());
}

TEST_F(SpoolTest, OnlyConfirmedRangesAreForgottenAndThatOutlivesARestart) {
  measure_times(6);
  resender->confirm("p1", {"probe", boot, {{0, 1}, {4, 4}}});
  resender->confirm("p1", {"probe", "another boot", {{0, 9}}});
  resender->confirm("p2", {"probe", boot, {{0, 9}}});
  restart();
  reconnect();
  EXPECT_THAT(sent_seqs(), testing::ElementsAre(2, 3, 5));
  confirm_sent();
  EXPECT_EQ(spool->bytes(), 0);
}

TEST_F(SpoolTest, ALostReadingIsSentAgainEverMoreRarely) {
  connected = true;
  measure_times(1);
  pass_time(20s);
  EXPECT_EQ(sent.size(), 1);
  pass_time(45s);
  EXPECT_EQ(sent.size(), 2);
  EXPECT_EQ(sent.front(), sent.back());
  pass_time(1h);
  EXPECT_THAT(sent.size(), testing::AllOf(testing::Gt(10), testing::Lt(25)));
}

TEST_F(SpoolTest, APondThatIsNeverConfirmedBlocksNoOther) {
  measure_times(2000, "unknown");
  measure_times(10);
  reconnect();
  pass_time(40s);
  EXPECT_EQ(confirm_sent().size(), 10);
}

TEST_F(SpoolTest, AtItsLimitTheOldestReadingsGo) {
  restart(40'000);
  measure_times(1000);
  std::uintmax_t on_disk = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) on_disk += entry.file_size();
  EXPECT_THAT(on_disk, testing::AllOf(testing::Gt(30'000), testing::Le(40'000)));
  restart(40'000);
  reconnect();
  std::vector<std::int64_t> newest(sent.size());
  std::iota(newest.begin(), newest.end(), 1000 - sent.size());
  EXPECT_GT(sent.size(), 300);
  EXPECT_EQ(sent_seqs(), newest);
}

TEST_F(SpoolTest, DamageCostsOnlyTheLinesItTouches) {
  measure_times(4);
  auto text = contents(folder / "0000000001.spool1");
  text.replace(text.find("7.9"), 3, "2.9");
  text.resize(text.size() - 5);
  folder.write("0000000001.spool1", text);
  restart();
  reconnect();
  EXPECT_THAT(sent_seqs(), testing::ElementsAre(1, 2));
}

TEST_F(SpoolTest, ReadsFormatOneAndLeavesANewerOneAlone) {
  folder.write("0000000007.spool1", "\nf8f9a6ff2b680e45 R\tp1\tprobe\tab\t3\t1777876100000\t{\"do_mg_l\":4.6}");
  restart();
  reconnect();
  ASSERT_THAT(sent_seqs(), testing::ElementsAre(3));
  EXPECT_EQ(sent.front().second.values[Quantity::oxygen], 4.6);
  EXPECT_THAT(Spool::open(folder.path(), 1).error().message, testing::HasSubstr("another pondwatch"));

  const TempFolder newer;
  newer.write("0000000001.spool2", "?");
  EXPECT_THAT(Spool::open(newer.path(), 0).error().message, testing::HasSubstr("newer"));
  EXPECT_EQ(contents(newer / "0000000001.spool2"), "?");
}

TEST_F(SpoolTest, ASpoolThatCannotBeWrittenDoesNotStopPublishing) {
  std::filesystem::create_directory(folder / "0000000001.spool1");
  connected = true;
  measure_times(3);
  EXPECT_THAT(sent_seqs(), testing::ElementsAre(0, 1, 2));
}

TEST_F(SpoolTest, WaitingReadingsMoveWithAStepOfTheClock) {
  const auto truth = now.wall;
  now.wall = from_epoch_ms(0);
  restart();
  measure_times(2);
  now.wall = truth + 20s;
  measure_times(1);
  restart();
  reconnect();
  ASSERT_EQ(sent.size(), 3);
  for (const auto& [pond, reading] : sent) EXPECT_EQ(reading.time, truth + 10s * (*reading.seq + 1));
}

TEST_F(SpoolTest, AfterBootingInThePastOldReadingsDoNotPassForCurrentOnes) {
  measure_times(2);
  now.wall -= 20min;
  restart();
  reconnect();
  pass_time(22min);
  EXPECT_TRUE(sent.empty());
  pass_time(6min);
  EXPECT_THAT(sent_seqs(), testing::IsSupersetOf({0, 1}));
}

TEST_F(SpoolTest, EveryReadingArrivesWhateverIsLostOrRestarted) {
  std::mt19937 random(9);
  std::set<std::pair<std::string, std::int64_t>> stored;
  std::size_t taken = 0;
  const auto store = [&] {
    for (const auto& reading : confirm_sent()) stored.emplace(*reading.boot, *reading.seq);
  };
  for (int step = 0; step < 300; ++step, pass_time(3s)) {
    const auto count = random() % 8;
    measure_times(static_cast<int>(count));
    taken += count;
    if (random() % 20 == 0) restart();
    if (random() % 10 == 0) connected = !connected;
    std::erase_if(sent, [&](const auto& /*message*/) { return random() % 3 == 0; });
    store();
  }
  connected = true;
  for (int minute = 0; minute < 15; ++minute, store()) pass_time(1min);
  EXPECT_EQ(stored.size(), taken);
}

}  // namespace
}  // namespace pondwatch::test
