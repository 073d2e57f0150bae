#include "proto/sqlite/pages.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace pondwatch::sqlite {
namespace {

constexpr std::size_t file_header_bytes = 100;
constexpr std::size_t log_header_bytes = 32;
constexpr std::size_t frame_header_bytes = 24;
constexpr std::uint64_t largest_row_bytes = 16 << 20;

enum class PageKind : std::uint8_t { index_branch = 2, table_branch = 5, index_leaf = 10, table_leaf = 13 };

// Takes numbers off the front of some bytes. Past their end it gives zeros, and remembers that.
class ByteCursor {
 public:
  explicit ByteCursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t count) {
    overrun_ = overrun_ || count > rest_.size();
    const auto taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::uint64_t big_endian(std::size_t count) {
    std::uint64_t number = 0;
    for (const char byte : take(count)) number = number << 8U | static_cast<unsigned char>(byte);
    return number;
  }
  std::uint32_t word() { return static_cast<std::uint32_t>(big_endian(4)); }
  std::uint64_t varint() {
    std::uint64_t number = 0;
    for (int position = 0; position < 8; ++position) {
      const auto byte = big_endian(1);
      number = number << 7U | (byte & 0x7FU);
      if (byte < 0x80) return number;
    }
    return number << 8U | big_endian(1);
  }
  [[nodiscard]] std::size_t left() const { return rest_.size(); }
  [[nodiscard]] bool overrun() const { return overrun_; }

 private:
  std::string_view rest_;
  bool overrun_ = false;
};

// Empty unless all of it can be read.
std::string read_at(const Descriptor& file, std::size_t offset, std::size_t count) {
  std::string bytes(count, '\0');
  return ::pread(file.get(), bytes.data(), count, static_cast<off_t>(offset)) == std::ssize(bytes) ? bytes : "";
}

std::optional<std::vector<Value>> values_in(std::string_view record) {
  constexpr std::array<std::size_t, 7> integer_bytes{0, 1, 2, 3, 4, 6, 8};
  ByteCursor body(record);
  ByteCursor types(body.take(ByteCursor(record).varint()));
  types.varint();
  std::vector<Value> values;
  while (types.left() > 0) {
    const auto type = types.varint();
    if (type == 0) {
      values.emplace_back();
    } else if (type < integer_bytes.size()) {
      const auto unused_bits = 64 - 8 * integer_bytes[type];
      values.emplace_back(static_cast<std::int64_t>(body.big_endian(integer_bytes[type]) << unused_bits) >>
                          unused_bits);
    } else if (type == 8 || type == 9) {
      values.emplace_back(static_cast<std::int64_t>(type - 8));
    } else if (type >= 13 && type % 2 == 1) {
      values.emplace_back(std::string(body.take((type - 13) / 2)));
    } else {
      return std::nullopt;
    }
  }
  if (types.overrun() || body.overrun() || body.left() > 0) return std::nullopt;
  return values;
}

// The write-ahead log's running checksum.
struct LogSum {
  bool big_endian = false;
  std::uint32_t first = 0;
  std::uint32_t second = 0;

  void add(std::string_view bytes) {
    for (ByteCursor words(bytes); words.left() > 0;) {
      const auto next = [&] { return big_endian ? words.word() : __builtin_bswap32(words.word()); };
      first += next() + second;
      second += next() + first;
    }
  }
  [[nodiscard]] bool matches(std::string_view stored) const {
    return ByteCursor(stored).big_endian(8) == (std::uint64_t{first} << 32U | second);
  }
};

}  // namespace

PageFile::PageFile(const Path& file, std::size_t page_bytes)
    : page_bytes_(page_bytes),
      file_(::open(file.c_str(), O_RDONLY | O_CLOEXEC)),
      log_(::open((file.string() + "-wal").c_str(), O_RDONLY | O_CLOEXEC)) {
  if (file_) count_ = static_cast<std::uint32_t>(std::max<off_t>(::lseek(file_.get(), 0, SEEK_END), 0) / page_bytes_);
  const auto file_pages = count_;
  follow_log();
  in_file_ = std::min(file_pages, count_);
  for (const auto& [number, offset] : in_log_) {
    if (number > in_file_ && number <= count_) past_file_.push_back(number);
  }
}

std::uint32_t PageFile::place_of(std::uint32_t number) const {
  if (number <= in_file_) return number;
  const auto found = std::ranges::lower_bound(past_file_, number);
  if (found == past_file_.end() || *found != number) return count() + 1;
  return in_file_ + 1 + static_cast<std::uint32_t>(found - past_file_.begin());
}

void PageFile::follow_log() {
  const auto header = read_at(log_, 0, log_header_bytes);
  if (header.empty()) return;
  LogSum sum{.big_endian = header[3] % 2 != 0};
  sum.add(std::string_view(header).substr(0, 24));
  std::map<std::uint32_t, std::size_t> uncommitted;
  for (auto offset = log_header_bytes;; offset += frame_header_bytes + page_bytes_) {
    const auto frame = read_at(log_, offset, frame_header_bytes + page_bytes_);
    if (frame.empty()) return;
    sum.add(std::string_view(frame).substr(0, 8));
    sum.add(std::string_view(frame).substr(frame_header_bytes));
    ByteCursor fields(frame);
    const auto number = fields.word();
    const auto pages_after_commit = fields.word();
    if (fields.take(8) != header.substr(16, 8) || !sum.matches(fields.take(8))) return;
    uncommitted[number] = offset + frame_header_bytes;
    if (pages_after_commit == 0) continue;
    for (const auto& [page, place] : std::exchange(uncommitted, {})) in_log_[page] = place;
    count_ = pages_after_commit;
  }
}

std::string PageFile::bytes_of(std::uint32_t number) const {
  if (number == 0 || number > count_) return "";
  const auto logged = in_log_.find(number);
  return logged == in_log_.end() ? read_at(file_, (number - 1) * page_bytes_, page_bytes_)
                                 : read_at(log_, logged->second, page_bytes_);
}

Page PageFile::page(std::uint32_t place) const {
  if (place > count()) return {};
  const auto number = place <= in_file_ ? place : past_file_[place - in_file_ - 1];
  const auto bytes = bytes_of(number);
  ByteCursor header(bytes);
  if (number == 1) header.take(file_header_bytes);
  const auto kind = static_cast<PageKind>(header.big_endian(1));
  const bool branch = kind == PageKind::index_branch || kind == PageKind::table_branch;
  if (!branch && kind != PageKind::index_leaf && kind != PageKind::table_leaf) return {};
  header.take(2);
  auto cells = header.big_endian(2);
  header.take(3);
  Page page;
  if (branch) page.children.push_back(place_of(header.word()));
  for (; cells > 0 && !header.overrun(); --cells) {
    const auto offset = header.big_endian(2);
    if (offset == 0 || offset + 4 > bytes.size()) continue;
    auto cell = std::string_view(bytes).substr(offset);
    if (branch) {
      page.children.push_back(place_of(ByteCursor(cell).word()));
      cell.remove_prefix(4);
    }
    if (kind == PageKind::table_branch) continue;
    if (auto row = row_in(cell, kind == PageKind::table_leaf)) page.rows.push_back(std::move(*row));
  }
  return page;
}

std::optional<PageRow> PageFile::row_in(std::string_view cell, bool has_rowid) const {
  ByteCursor cursor(cell);
  const auto size = cursor.varint();
  if (size > largest_row_bytes) return std::nullopt;
  PageRow row;
  if (has_rowid) row.rowid = static_cast<std::int64_t>(cursor.varint());

  // A long row keeps its start here, and the rest in a chain of pages.
  const auto most_here = has_rowid ? page_bytes_ - 35 : (page_bytes_ - 12) * 64 / 255 - 23;
  const auto least_here = (page_bytes_ - 12) * 32 / 255 - 23;
  auto here = size <= most_here ? size : least_here + (size - least_here) % (page_bytes_ - 4);
  if (here > most_here) here = least_here;
  std::string record(cursor.take(here));
  for (auto next = here < size ? cursor.word() : 0; record.size() < size;) {
    const auto overflow = bytes_of(next);
    if (overflow.empty()) return std::nullopt;
    next = ByteCursor(overflow).word();
    record += overflow.substr(4, size - record.size());
  }
  auto values = cursor.overrun() ? std::nullopt : values_in(record);
  if (!values) return std::nullopt;
  row.values = std::move(*values);
  return row;
}

}  // namespace pondwatch::sqlite
