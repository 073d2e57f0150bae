// Neither command overwrites what it should not, or passes damage for good.
#include <random>

#include "service/backup/backup_file.hpp"
#include "tests/e2e/backup/saved_farm.hpp"

namespace pondwatch::test {

using testing::HasSubstr;

TEST_F(SavedFarm, BackupTypedForRestoreOrNamingAnotherFileOverwritesNothing) {
  back_up();
  EXPECT_EQ(mode_of(backup_), 0600U);
  std::filesystem::copy("tests/fixtures/format1/backup.db", stick_ / "old.db");
  std::filesystem::copy(data_ / "pondwatch.db", stick_ / "another-farms-live.db");
  std::filesystem::create_symlink(stick_ / "nowhere", stick_ / "link.db");
  const auto before = std::pair(files_below(box_.path()), files_below(stick_.path()));
  for (const auto& file : {backup_, stick_ / "old.db"}) expect_refusal({"backup", file}, config_, "pondwatch restore");
  for (const auto& file : {config_, data_ / "accounts.json", data_ / "pondwatch.db", data_ / "pondwatch.db-wal",
                           data_ / "outbox.db", stick_ / "another-farms-live.db", stick_ / "link.db"}) {
    expect_refusal({"backup", file}, config_, "choose another name");
    expect_refusal({"backup", file, "--replace"}, config_, "choose another name");
  }
  EXPECT_TRUE(before == std::pair(files_below(box_.path()), files_below(stick_.path())));

  output({"backup", stick_ / "old.db", "--replace"}, config_);
  EXPECT_TRUE(backup::read_label(stick_ / "old.db"));
  EXPECT_NE(output({"backup", stick_.path()}, config_), output({"backup", stick_.path()}, config_));
}

TEST_F(SavedFarm, WhatIsNoBackupIsNotRestored) {
  back_up();
  const auto whole = contents(backup_);
  sqlite::Database(stick_ / "blank.db", sqlite::Database::Mode::write).execute("VACUUM");
  sqlite::Database(stick_ / "foreign.db", sqlite::Database::Mode::write).execute("CREATE TABLE t (x)");
  const auto before = files_below(box_.path());
  for (const auto& file : {stick_ / "blank.db", stick_ / "foreign.db", stick_ / "missing.db", config_,
                           stick_.write("empty.db", ""), stick_.write("half.db", whole.substr(0, whole.size() / 2)),
                           stick_.write("unsealed.db", whole.substr(0, whole.size() - 128))}) {
    expect_refusal({"restore", file}, config_, file.filename());
  }
  expect_refusal({"restore", blank_.path()}, config_, "no good backup");
  EXPECT_TRUE(files_below(box_.path()) == before);
}

TEST_F(SavedFarm, ADamagedDatabaseIsNotPassedAsChecked) {
  auto bytes = contents(data_ / "pondwatch.db");
  const std::string key = R"("leftover_pct":)";
  ASSERT_NE(bytes.find(key), std::string::npos);
  // A digit becomes another, which SQLite cannot notice.
  for (auto at = bytes.find(key); at != std::string::npos; at = bytes.find(key, at + 1)) bytes[at + key.size()] ^= 1;
  box_.write("data/pondwatch.db", bytes);
  const auto made = call({"backup", backup_}, config_);
  EXPECT_EQ(made.code, 1);
  EXPECT_THAT(made.err, HasSubstr("the database is damaged"));
  EXPECT_TRUE(std::filesystem::is_empty(stick_.path()));

  write_config(blank_);
  expect_refusal({"restore", data_ / "pondwatch.db"}, new_config_, "nothing was restored");
  EXPECT_FALSE(std::filesystem::exists(blank_ / "data/pondwatch.db"));
}

TEST_F(SavedFarm, AnyFlippedBitOfABackupIsNoticed) {
  back_up();
  const auto whole = contents(backup_);
  ASSERT_TRUE(backup::read_backup(backup_));
  std::mt19937 random(7);
  for (int flip = 0; flip < 200; ++flip) {
    auto bytes = whole;
    const auto at = random() % (flip < 60 ? 1024 : bytes.size());  // The first page says what the file is.
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << (random() % 8)));
    EXPECT_FALSE(backup::read_backup(stick_.write("flipped.db", bytes))) << "byte " << at;
  }
}

TEST_F(SavedFarm, ABackupCannotChooseWhereItsFilesGo) {
  using backup::Place;
  const TempFolder outside;
  const auto victim = outside / "file";
  const auto restore_with = [&](Place place, const Path& name) {
    must(store::back_up(data_, backup_));
    must(backup::complete_backup(backup_, {.farm = "farm", .config_file = config_},
                                 {{.place = Place::settings, .name = "farm.toml", .content = contents(config_)},
                                  {.place = place, .name = name, .mode = 04777, .content = "x"}}));
    return call({"restore", backup_}, new_config_).code;
  };
  std::filesystem::create_directory(blank_ / "data");
  for (const auto* link : {"certificates", "data/models", "restored"}) {
    std::filesystem::create_directory_symlink(outside.path(), blank_ / link);
  }
  const auto upwards = victim.lexically_relative(blank_.path());
  for (const auto place : {Place::settings, Place::data, Place::elsewhere}) {
    for (const auto& name : {victim, upwards, "models/../.." / upwards, Path(""), Path("a\nb")}) {
      EXPECT_EQ(restore_with(place, name), 2) << name;
    }
  }
  EXPECT_EQ(restore_with(Place::data, "daemon.lock"), 2);
  EXPECT_EQ(restore_with(Place::data, "models/index.json"), 2);
  EXPECT_EQ(restore_with(Place::settings, "certificates/file"), 2);
  EXPECT_EQ(restore_with(Place::elsewhere, victim.relative_path()), 2);
  EXPECT_FALSE(std::filesystem::exists(new_config_));

  std::filesystem::remove(blank_ / "restored");
  EXPECT_EQ(restore_with(Place::elsewhere, victim.relative_path()), 0);
  EXPECT_EQ(mode_of(blank_ / "restored" / victim.relative_path()), 0600U);
  std::filesystem::create_symlink(victim, blank_ / "data/accounts.json");
  EXPECT_EQ(restore_with(Place::data, "accounts.json"), 0);
  EXPECT_TRUE(std::filesystem::is_empty(outside.path()));
}

}  // namespace pondwatch::test
