#include "service/store/integrity.hpp"
#include "service/store/reader.hpp"
#include "service/store/schema.hpp"
#include "tests/formats/stored_farm.hpp"

namespace pondwatch::test {
namespace {

class Format4 : public StoredFarm {
 protected:
  Format4() : StoredFarm("format4") {}

  void expect_every_value() const {
    expect_exports({"readings", "samples", "alerts", "records", "meals"});
    for (const auto& probe : must(must(store::Reader::open(data_)).probes())) {
      EXPECT_EQ(probe.waited, probe.pond == "p1");
    }
  }
};

TEST_F(Format4, ReadsWholeBeforeAndAfterTheUpgrade) {
  const auto before = contents(store::database_path(data_));
  expect_every_value();
  EXPECT_THAT(output_of({"imports", "--config", config_}), testing::HasSubstr("No import"));
  EXPECT_TRUE(contents(store::database_path(data_)) == before);
  store::check_integrity(*store::open_for_writing(store::database_path(data_)));
  expect_every_value();
}

TEST_F(Format4, TheUpgradeProtectsTheRowsThatAreThere) {
  const auto database = store::open_for_writing(store::database_path(data_));
  database->execute("UPDATE records SET json = replace(json, '100000', '900000')");
  EXPECT_THROW(store::check_integrity(*database), sqlite::Exception);
  EXPECT_FALSE(store::Reader(database).records("p1"));
}

TEST_F(Format4, ItsBackupIsRestoredWhole) {
  std::filesystem::remove_all(data_);
  EXPECT_THAT(output_of({"restore", folder_ / "backup.db", "--config", config_}), testing::HasSubstr("Restored"));
  expect_every_value();
}

}  // namespace
}  // namespace pondwatch::test
