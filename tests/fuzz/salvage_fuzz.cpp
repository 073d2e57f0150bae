// Whatever a database's file and its write-ahead log hold, what is salvaged from them is a sound database.
#include "service/store/integrity.hpp"
#include "service/store/salvage.hpp"
#include "tests/fuzz/database_files.hpp"

namespace pondwatch {
namespace {

// Throws unless it does.
void salvage_holds(std::string_view bytes) {
  const test::TempFolder folder;
  const auto file = test::write_database_files(folder, bytes);
  const auto fresh = store::empty_database(store::newest_format());
  fresh->execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", store::application_id,
                             store::newest_format()));
  store::salvage(file, *fresh);
  store::check_integrity(*fresh);
}

}  // namespace
}  // namespace pondwatch

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  pondwatch::salvage_holds({data, size});
  return 0;
}
