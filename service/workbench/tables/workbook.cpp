#include "service/workbench/tables/workbook.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "proto/base/embedded.hpp"
#include "proto/base/strings.hpp"
#include "proto/system/child_process.hpp"
#include "service/workbench/tables/grid.hpp"

namespace pondwatch {

std::span<const EmbeddedFile> workbook_reader_files();

namespace {

// A file that lives in memory, and has a path for as long as this does.
class MemoryFile {
 public:
  static Result<MemoryFile> with(std::string_view bytes) {
    MemoryFile file;
    if (!file.descriptor_ || !write_all(file.descriptor_, bytes)) return fail(file_error("make", "a file in memory"));
    return file;
  }
  [[nodiscard]] std::string path() const { return fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor_.get()); }

 private:
  Descriptor descriptor_{::memfd_create("pondwatch", MFD_CLOEXEC)};
};

}  // namespace

bool is_workbook(std::string_view bytes) {
  return bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0");
}

Result<SheetText> read_sheet(std::string_view bytes, const std::string& name) {
  constexpr std::size_t max_workbook_bytes = std::size_t{64} << 20U;
  constexpr std::size_t longest_message_bytes = 2000;
  constexpr int refused = 2;
  constexpr int cannot_run = 127;
  if (!bytes.starts_with("PK"))
    return bad_input("it is an .xls workbook, or has a password; save it as .xlsx without one, or as CSV");
  if (bytes.size() > max_workbook_bytes) {
    return bad_input("it is larger than the limit of {} MiB for a workbook; save the sheet as CSV",
                     max_workbook_bytes >> 20U);
  }
  const auto program = PONDWATCH_TRY(MemoryFile::with(workbook_reader_files().front().content));
  const auto workbook = PONDWATCH_TRY(MemoryFile::with(bytes));
  const auto output = PONDWATCH_TRY(MemoryFile::with(""));
  const auto errors = PONDWATCH_TRY(MemoryFile::with(""));
  const auto reader = PONDWATCH_TRY(ChildProcess::start(
      {.command = {program.path(), workbook.path(), name}, .output = output.path(), .errors = errors.path()}));
  const auto code = reader.wait(10min);
  const auto said = printable(trim(PONDWATCH_TRY(read_file(errors.path(), max_table_bytes))), longest_message_bytes);
  if (code == 0) return SheetText{PONDWATCH_TRY(read_file(output.path(), max_table_bytes)), said};
  if (code == refused) return bad_input("{}", said);
  if (code == cannot_run)
    return fail("cannot read workbooks: {}. Try: apt install liborcus-parser-0.17-0 libzip4", said);
  return bad_input("the workbook is damaged, or takes too long to read; save the sheet as CSV");
}

}  // namespace pondwatch
