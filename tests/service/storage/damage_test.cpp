// Flipped bits, lost pages and lost files.
#include <random>

#include "proto/codec/messages.hpp"
#include "service/store/integrity.hpp"
#include "tests/service/storage/kept_farm.hpp"

namespace pondwatch::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

struct SoundFarm {
  struct Page {
    std::string table;  // Or index. Empty for a free page.
    std::size_t rows = 0;
  };

  TableRows rows;
  std::map<std::size_t, Page> pages;  // By number, as SQLite itself counts them.
};

const SoundFarm& sound_farm() {
  static const auto made = [] {
    KeptFarm farm;
    farm.lay_down(small_farm().bytes);
    SoundFarm sound{rows_in(farm.database)};
    const auto database = store::open_for_reading(farm.database);
    for (auto row = database->query("SELECT pageno, name, max(ncell, 1) FROM dbstat"); row.next();) {
      sound.pages[static_cast<std::size_t>(row.integer(0))] = {std::string(row.text(1)),
                                                               static_cast<std::size_t>(row.integer(2))};
    }
    return sound;
  }();
  return made;
}

std::vector<std::string> only_in(const std::set<std::string>& these, const std::set<std::string>& those) {
  std::vector<std::string> rows;
  std::ranges::set_difference(these, those, std::back_inserter(rows));
  return rows;
}

class DamagedFarm : public KeptFarm {
 public:
  explicit DamagedFarm(const std::string& bytes) { lay_down(bytes); }

  // What a start makes of the file, before the daemon adds to it.
  [[nodiscard]] TableRows rows_after_opening() const {
    const auto store = must(store::Store::open(data, now));
    EXPECT_TRUE(store->available() || wait_until([&] { return store->hand_over(now); }));
    return rows_in(database);
  }

  [[nodiscard]] bool damage_was_told() const { return system_alert("damaged") || system_alert("meal_log_lost"); }

  void expect_alarms_to_work() {
    send("p2", "telemetry", {{"sensor", "buoy"}, {"do_mg_l", 1.5}});
    pass(1min);
    send("p2", "telemetry", {{"sensor", "buoy"}, {"do_mg_l", 1.4}});
    EXPECT_TRUE(severe_water_in("p2"));
  }
};

std::string with_bit_flipped(std::size_t byte, unsigned bit) {
  auto bytes = small_farm().bytes;
  bytes.at(byte) = static_cast<char>(static_cast<unsigned char>(bytes.at(byte)) ^ (1U << bit));
  return bytes;
}

// Returns whether any row was lost or changed.
bool expect_only_its_page_to_suffer(const std::string& bytes, std::size_t page_number) {
  const auto& sound = sound_farm();
  const auto page = sound.pages.contains(page_number) ? sound.pages.at(page_number) : SoundFarm::Page{};
  SCOPED_TRACE(fmt::format("page {} of \"{}\"", page_number, page.table));
  DamagedFarm farm(bytes);
  const auto rows = farm.rows_after_opening();
  farm.start();
  for (const auto& [table, before] : sound.rows) {
    const auto lost = only_in(before, rows.at(table));
    EXPECT_LE(lost.size(), table == page.table ? page.rows : 0) << table << ", such as " << lost.front();
    if (table != "records" && table != "meals") continue;
    EXPECT_THAT(only_in(rows.at(table), before), IsEmpty()) << table;
    EXPECT_TRUE(lost.empty() || farm.damage_was_told()) << table;
  }
  const bool books_are_whole =
      rows.at("records") == sound.rows.at("records") && rows.at("meals") == sound.rows.at("meals");
  if (books_are_whole && page.table != "records" && page.table != "meals") {
    EXPECT_FALSE(farm.system_alert("meal_log_lost")) << "the feeding is held for nothing";
  }
  farm.expect_alarms_to_work();
  EXPECT_TRUE(farm.engine().storage_works());
  return rows != sound.rows;
}

void flip_bits(unsigned seed, int flips) {
  std::mt19937 dice(seed);
  int harmful = 0;
  for (int flip = 0; flip < flips; ++flip) {
    const auto byte = dice() % small_farm().bytes.size();
    const auto bit = static_cast<unsigned>(dice() % 8);
    SCOPED_TRACE(fmt::format("byte {}, bit {}", byte, bit));
    EXPECT_NO_THROW(harmful +=
                    expect_only_its_page_to_suffer(with_bit_flipped(byte, bit), byte / store::page_bytes + 1));
  }
  EXPECT_GT(harmful, flips / 4) << "the flips hit too little to prove anything";
}

TEST(BitFlips, AHundredLoseOnlyTheirPagesRows) { flip_bits(1, 100); }

TEST(BitFlips, NineHundredMoreLoseOnlyTheirPagesRows) { flip_bits(2, 900); }

TEST(BitFlips, OneInATrayRecordLosesThatRecordAndNamesIt) {
  ASSERT_EQ(sound_farm().rows.at("records").size(), 64U);
  const auto& bytes = small_farm().bytes;
  constexpr std::string_view key = R"("leftover_pct":)";
  const auto value = bytes.find(key, bytes.find(R"({"id":"tray-7")")) + key.size();
  // The first makes another valid number.
  for (const auto byte : {value, value - 1}) {
    DamagedFarm farm(with_bit_flipped(byte, 0));
    farm.start();
    EXPECT_EQ(must(farm.reader().records(std::nullopt)).size(), 63U);
    const auto alert = farm.system_alert("damaged").value();
    EXPECT_THAT(alert.message, HasSubstr("p3/tray-7"));
    EXPECT_EQ(alert.level, Level::medium);
  }
}

TEST(BitFlips, OneInAStockingsCountHoldsTheFeedingAndNamesIt) {
  DamagedFarm farm(with_bit_flipped(small_farm().bytes.find(R"("count":100000,"id":"stock")") + 8, 3));
  farm.start();
  const auto alert = farm.system_alert("meal_log_lost").value();
  EXPECT_THAT(alert.message, HasSubstr("/stock"));
  EXPECT_EQ(alert.level, Level::severe);
  for (int round = 0; round < 40; ++round, farm.pass(20min)) {
    for (const auto* pond : {"p1", "p2", "p3"}) farm.send(pond, "telemetry", {{"do_mg_l", 6 + round / 100.0}});
  }
  for (const auto& meal : farm.meals) EXPECT_EQ(meal.command.amount_g, 0) << meal.command.id;
}

TEST(LostPages, TheRootOfATableOrIndexCostsOnlyItsOwnRows) {
  DamagedFarm sound(small_farm().bytes);
  const auto database = store::open_for_reading(sound.database);
  for (auto root = database->query("SELECT 1 UNION SELECT rootpage FROM sqlite_schema"); root.next();) {
    const auto page = static_cast<std::size_t>(root.integer(0));
    auto bytes = small_farm().bytes;
    expect_only_its_page_to_suffer(
        bytes.replace((page - 1) * store::page_bytes, store::page_bytes, store::page_bytes, '\0'), page);
  }
}

// As when a card loses a whole block, or the end of the file.
TEST(LostPages, ManyAtOnceNeverLoseAMealWithoutHoldingTheFeeding) {
  std::mt19937 dice(4);
  int holds = 0;
  for (int round = 0; round < 60; ++round) {
    auto bytes = small_farm().bytes;
    const auto start = dice() % (bytes.size() / store::page_bytes) * store::page_bytes;
    const auto size = std::min<std::size_t>(store::page_bytes << (2 + dice() % 6), bytes.size() - start);
    SCOPED_TRACE(fmt::format("round {}: {} bytes from {}", round, size, start));
    DamagedFarm farm(round % 4 == 0 ? bytes.substr(0, start) : bytes.replace(start, size, size, '\0'));
    const auto rows = farm.rows_after_opening();
    farm.start();
    const bool held = farm.system_alert("meal_log_lost").has_value();
    EXPECT_TRUE(held || rows.at("meals") == sound_farm().rows.at("meals"));
    EXPECT_TRUE(held || rows.at("records") == sound_farm().rows.at("records"));
    farm.expect_alarms_to_work();
    holds += static_cast<int>(held);
  }
  EXPECT_GT(holds, 0);
  EXPECT_LT(holds, 60);
}

TEST(LostFiles, AMissingDatabaseIsAsLoudAsAnEmptiedOne) {
  for (const bool deleted : {false, true}) {
    DamagedFarm farm("");
    if (deleted) std::filesystem::remove(farm.database);
    farm.start();
    EXPECT_EQ(farm.system_alert("meal_log_lost").value().level, Level::severe);
    farm.expect_alarms_to_work();
    farm.stop();
    farm.start();
    EXPECT_TRUE(farm.system_alert("meal_log_lost"));
  }
}

TEST(LostFiles, ANewFarmMissesNothing) {
  KeptFarm farm;
  farm.start();
  farm.stop();
  farm.start();
  EXPECT_THAT(farm.alerts, IsEmpty());
}

TEST(Repair, KeepsWhatOnlyTheWriteAheadLogHolds) {
  DamagedFarm killed(small_farm().bytes);
  killed.start();
  killed.send("p1", "record", {{"id", "late"}, {"type", "mortality"}, {"count", 5}});
  ASSERT_EQ(killed.receipts.back().verdict, Verdict::accepted);
  ASSERT_TRUE(contents(killed.database) == small_farm().bytes);

  DamagedFarm farm(with_bit_flipped(small_farm().bytes.find(R"({"id":"tray-7")"), 0));
  farm.folder.write("data/pondwatch.db-wal", contents(killed.data / "pondwatch.db-wal"));
  farm.start();
  EXPECT_TRUE(farm.system_alert("damaged"));
  EXPECT_TRUE(must(farm.reader().record("p1", "late")));
}

TEST(Repair, IsToldEvenIfThePowerFailsBeforeItsAlert) {
  DamagedFarm farm(with_bit_flipped(small_farm().bytes.find(R"({"id":"tray-7")"), 0));
  EXPECT_EQ(farm.rows_after_opening().at("records").size(), 63U);
  // As if it had failed between the two renames, too.
  std::filesystem::rename(farm.database, farm.data / "pondwatch.db.repaired");
  farm.start();
  EXPECT_THAT(farm.system_alert("damaged").value().message, HasSubstr("p3/tray-7"));
  EXPECT_EQ(must(farm.reader().records(std::nullopt)).size(), 63U);
}

}  // namespace
}  // namespace pondwatch::test
