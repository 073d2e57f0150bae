#pragma once

#include <gmock/gmock.h>

#include <map>

#include "service/config/config.hpp"
#include "service/store/backup.hpp"
#include "service/store/schema.hpp"
#include "tests/support/process.hpp"

namespace pondwatch::test {

// Every file below the folder with its bytes, but for those that come and go with SQLite's readers.
inline std::map<Path, std::string> files_below(const Path& folder) {
  std::map<Path, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const auto name = entry.path().lexically_relative(folder);
    if (name.string().ends_with("-shm") || name.string().ends_with("-wal") || entry.is_directory()) continue;
    files[name] = contents(entry.path());
  }
  return files;
}

inline unsigned mode_of(const Path& file) { return static_cast<unsigned>(std::filesystem::status(file).permissions()); }

// A farm with history, accounts, a retrained model and a dose log, a stick, and a blank box.
class SavedFarm : public testing::Test {
 protected:
  SavedFarm() {
    std::filesystem::copy("tests/fixtures/format1/data", data_, std::filesystem::copy_options::recursive);
    name_database("first");
    configure();
  }

  void configure(std::string extra = "") const {
    write_config(box_, {.ponds = {"p1", "p2", "p3"}, .extra = std::move(extra)});
  }
  [[nodiscard]] std::string to_the_stick() const {
    return fmt::format("[backup]\nfolder = '{}'\nsame_disk = true\n", stick_.path().string());
  }
  void name_database(std::string_view id) const {
    store::open_for_writing(store::database_path(data_))
        ->run("INSERT OR REPLACE INTO notes VALUES (?, ?)", store::database_id_note, id);
  }
  [[nodiscard]] Config loaded() const { return must(load_config(config_)); }

  static Finished call(Arguments arguments, const Path& config) {
    arguments.insert(arguments.end(), {"--config", config});
    return run_pondwatch(arguments);
  }
  static std::string output(const Arguments& arguments, const Path& config) {
    const auto finished = call(arguments, config);
    EXPECT_EQ(finished.code, 0) << finished.err;
    return finished.out;
  }
  static void expect_refusal(const Arguments& arguments, const Path& config, const std::string& reason) {
    const auto finished = call(arguments, config);
    EXPECT_EQ(finished.code, 2) << finished.out;
    EXPECT_THAT(finished.err, testing::HasSubstr(reason));
  }
  static std::string exports(const Path& config) {
    std::string all;
    for (const auto* table : {"readings", "samples", "alerts", "meals", "records", "crops"}) {
      all += output({"export", table}, config);
    }
    return all;
  }
  void back_up() const { output({"backup", backup_}, config_); }

  TempFolder box_;
  TempFolder stick_;
  TempFolder blank_;
  const Path data_ = box_ / "data";
  const Path config_ = box_ / "farm.toml";
  const Path new_config_ = blank_ / "farm.toml";
  const Path backup_ = stick_ / "backup.db";
};

}  // namespace pondwatch::test
