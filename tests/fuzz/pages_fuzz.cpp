// Every page of any file can be read. salvage_fuzz.cpp goes on from there, but makes far fewer tries a second.
#include "proto/sqlite/pages.hpp"
#include "tests/fuzz/database_files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const pondwatch::test::TempFolder folder;
  const pondwatch::sqlite::PageFile file(pondwatch::test::write_database_files(folder, {data, size}),
                                         pondwatch::store::page_bytes);
  for (std::uint32_t number = 0; number <= file.count(); ++number) static_cast<void>(file.page(number));
  return 0;
}
