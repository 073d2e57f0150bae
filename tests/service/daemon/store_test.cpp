#include "service/store/store.hpp"

#include <random>
#include <set>

#include "service/daemon/commit_pacer.hpp"
#include "service/store/import.hpp"
#include "service/store/journal.hpp"
#include "tests/service/daemon/farm_rig.hpp"

namespace pondwatch::test {
namespace {

class StoreRig : public testing::Test {
 protected:
  // Without a commit, this is a crash.
  void reopen() {
    store_.reset();
    store_ = must(store::Store::open(folder_.path(), now_));
  }

  bool offer(Time time, const Values& values, std::optional<std::int64_t> seq = std::nullopt) {
    LoggedReading logged{"p1",  {time, "sonde", seq ? std::optional<std::string>("b") : std::nullopt, seq, values},
                         time,  now_.wall,
                         {},    false,
                         false, clock_behind_};
    store_->begin_message(store_->ticket() + 1);
    return store_->screen_repeats(logged, now_) == Novelty::fresh && store_->add(logged, now_);
  }

  std::vector<store::PondAck> commit(bool sync = false) { return must(store_->commit({.sync = sync}, now_)); }

  store::Summary oxygen_in_samples() {
    store::Summary all;
    must(store_->reader().each_sample(
        std::nullopt, {}, [&](auto /*pond*/, const store::Sample& sample) { all.add(sample.of[Quantity::oxygen]); }));
    return all;
  }

  store::Holdings holdings() { return must(store_->reader().holdings()); }

  void prune_fully(const store::Retention& retention) {
    must(store_->commit({.checkpoint = true}, now_));
    for (auto pruned = store::Pruned::more_to_do;
         pruned != store::Pruned::nothing && pruned != store::Pruned::no_room;) {
      pruned = must(store_->prune(retention, now_));
    }
  }

  TempFolder folder_;
  Now now_{evening()};
  bool clock_behind_ = false;
  std::unique_ptr<store::Store> store_ = must(store::Store::open(folder_.path(), now_));
};

std::vector<TimedValues> minutes_of_history(int count) {
  std::vector<TimedValues> rows;
  for (int i = count; i > 0; --i) rows.push_back({evening() - 400 * 24h - i * 1min, water_with(i == 100 ? 1.25 : 6)});
  return rows;
}

}  // namespace

TEST_F(StoreRig, AValueIsStoredOnceAndAnotherForTheSameTimeToo) {
  EXPECT_TRUE(offer(now_.wall, {{std::nullopt, 6.0}}));
  EXPECT_FALSE(offer(now_.wall, {{std::nullopt, 6.0}}));
  EXPECT_TRUE(offer(now_.wall, {{std::nullopt, 2.0}}));
  commit();
  EXPECT_FALSE(offer(now_.wall, {{std::nullopt, 2.0}}));
  EXPECT_TRUE(offer(now_.wall, {{28, 2.0}}));
  offer(now_.wall + 1s, {{std::nullopt, 7.0}});
  commit();
  const auto oxygen = oxygen_in_samples();
  EXPECT_EQ(oxygen.count, 3);
  EXPECT_EQ(oxygen.mean(), 5);
  EXPECT_EQ(oxygen.min(), 2);
  EXPECT_EQ(oxygen.max(), 7);
}

TEST_F(StoreRig, OnlyASyncedCommitAcknowledgesAndRepeatsAreAcknowledgedAgain) {
  for (const int seq : {3, 1, 2, 7}) offer(now_.wall, water_with(6), seq);
  EXPECT_TRUE(commit().empty());
  EXPECT_EQ(commit(true).at(0).ack.stored, (std::vector<SeqRange>{{1, 3}, {7, 7}}));
  reopen();
  EXPECT_FALSE(offer(now_.wall, water_with(6), 2));
  EXPECT_EQ(commit(true).at(0).ack.stored, (std::vector<SeqRange>{{1, 3}, {7, 7}}));
}

TEST_F(StoreRig, ShuffledRepeatedAndLateReadingsCountOnceAcrossCrashes) {
  constexpr int readings = 600;
  std::mt19937 random(5);
  std::set<int> safe;
  std::set<int> waiting;
  for (int i = 0; i < 2500; ++i) {
    const int seq = static_cast<int>(random() % readings) * 2;  // With gaps, so that ranges have to be looked up.
    const bool fresh = offer(evening() + seq * 600ms - (seq % 30 == 0 ? 1h : 0h), water_with(6), seq);
    ASSERT_EQ(fresh, !safe.contains(seq) && waiting.insert(seq).second) << seq;
    now_ = now_ + 300ms;
    if (random() % 20 == 0) {
      commit(random() % 4 == 0);
      safe.merge(waiting);
    } else if (random() % 150 == 0) {
      reopen();
      waiting.clear();
    }
  }
  reopen();
  EXPECT_EQ(holdings().readings, std::ssize(safe));
  EXPECT_EQ(oxygen_in_samples().count, std::ssize(safe));
}

TEST_F(StoreRig, AClockThatIsBehindChangesNoExistingSample) {
  offer(now_.wall, water_with(6));
  commit();
  clock_behind_ = true;
  offer(now_.wall + 5s, water_with(2));
  commit();
  EXPECT_EQ(oxygen_in_samples().min(), 6);
  EXPECT_EQ(holdings().readings, 2);
}

TEST_F(StoreRig, ProbesAreRememberedUpToTheLastCommit) {
  offer(now_.wall, {{std::nullopt, 6.0}});
  commit();
  offer(now_.wall + 5s, {{std::nullopt, 2.0}});
  commit();
  reopen();
  EXPECT_EQ(must(store_->reader().probes()).at(0).value, 2.0);
}

TEST_F(StoreRig, ImportedHistoryOutlivesItsRawReadingsAndChartsKeepMinima) {
  const auto rows = minutes_of_history(600);
  EXPECT_EQ(must(store::import_history(folder_.path(), {"p1"}, rows, now_.wall)).new_readings, 600U);
  EXPECT_EQ(must(store::import_history(folder_.path(), {"p1"}, rows, now_.wall)).new_samples, 0U);
  prune_fully({});
  EXPECT_EQ(holdings().readings, 600);
  now_ = now_ + 8 * 24h;
  prune_fully({});
  EXPECT_EQ(holdings().readings, 0);
  EXPECT_EQ(oxygen_in_samples().count, 600);
  for (const Millis bucket : {Millis{10min}, Millis{6h}}) {
    store::Sample all;
    for (const auto& part : must(store_->reader().series("p1", {}, bucket))) all.add(part);
    EXPECT_EQ(all.of[Quantity::oxygen].count, 600);
    EXPECT_EQ(all.of[Quantity::oxygen].min(), 1.25);
  }
}

TEST_F(StoreRig, TheSizeCapDropsReadingsFirstAndNeverRecordsOrAlerts) {
  must(store::import_history(folder_.path(), {"p1"}, minutes_of_history(5000), now_.wall));
  store_->changes().records.push_back({"p1", {"r1", now_.wall, "Ana", record::Mortality{5}}, now_.wall});
  store_->changes().alerts.push_back({.id = "a1", .pond = "p1", .level = Level::severe, .worst = Level::severe});
  const auto before = holdings();
  prune_fully({.max_bytes = before.bytes - 50'000});
  EXPECT_LT(holdings().readings, before.readings);
  EXPECT_EQ(holdings().samples, before.samples);
  prune_fully({.max_bytes = 1});
  EXPECT_EQ(holdings().samples, 0);
  EXPECT_EQ(holdings().records, 1);
  EXPECT_EQ(must(store_->reader().open_incidents()).size(), 1U);
}

TEST(JournalFiles, KeepEveryWholeEntryBeforeATornOne) {
  const TempFolder folder;
  std::vector<store::Arrival> written;
  store::Journal journal(folder.path());
  for (int ticket = 1; ticket <= 5; ++ticket) {
    ASSERT_TRUE(journal.append(written.emplace_back(store::Arrival{ticket, evening(), false, "t", {"a\0b", 3}})));
  }
  const auto whole = contents(folder / "1.log");
  std::size_t most = 0;
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    // A power cut can leave zeros where data should be.
    folder.write("1.log", whole.substr(0, size) + std::string(40, '\0'));
    std::vector<store::Arrival> read;
    must(store::Journal(folder.path()).each_after(0, [&](const store::Arrival& arrival) { read.push_back(arrival); }));
    ASSERT_GE(read.size(), most);
    ASSERT_TRUE(std::equal(read.begin(), read.end(), written.begin()));
    most = read.size();
  }
  EXPECT_EQ(most, written.size());
}

TEST(CommitPacing, AQuietFarmCommitsSeldomYetStaysWithinItsBounds) {
  CommitPacer pacer;
  int commits = 0;
  Millis committed_at{};
  Millis synced_at{};
  for (Millis now{}; now < 1h; now += 50ms) {
    if (now % 750ms == 0ms) pacer.note_message(now);
    if (pacer.deadline().value_or(Millis::max()) > now) continue;
    ASSERT_LE(now - committed_at, CommitPacer::commit_every);
    ASSERT_LE(now - synced_at, CommitPacer::sync_every);
    if (pacer.wants_sync(now)) synced_at = now;
    pacer.committed(pacer.wants_sync(now), committed_at = now);
    ++commits;
  }
  EXPECT_LT(commits, 1000);
}

}  // namespace pondwatch::test
