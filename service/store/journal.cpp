#include "service/store/journal.hpp"

#include <fcntl.h>
#include <sodium/crypto_shorthash.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstring>

namespace pondwatch::store {
namespace {

constexpr std::uint16_t retained_flag = 1;
constexpr std::uint16_t waited_flag = 2;
// A file is this line, then entries: an EntryHeader, the topic and the payload.
constexpr std::string_view journal_format = "pondwatch journal 1\n";
constexpr std::size_t segment_bytes = 1 << 20;
constexpr std::size_t most_segments = 256;
constexpr std::size_t most_waiting_bytes = 16 << 20;

struct EntryHeader {
  std::uint64_t checksum;  // Of the rest of the entry.
  std::int64_t ticket;
  std::int64_t received;
  std::uint32_t payload_bytes;
  std::uint16_t topic_bytes;
  std::uint16_t flags;
};

std::uint64_t entry_checksum(std::string_view entry) {
  constexpr std::array<unsigned char, crypto_shorthash_KEYBYTES> no_key{};
  entry.remove_prefix(sizeof(EntryHeader::checksum));
  std::uint64_t sum = 0;
  crypto_shorthash(reinterpret_cast<unsigned char*>(&sum), reinterpret_cast<const unsigned char*>(entry.data()),
                   entry.size(), no_key.data());
  return sum;
}

std::string entry_bytes(const Arrival& arrival) {
  EntryHeader header{
      0,
      arrival.ticket,
      to_epoch_ms(arrival.received),
      static_cast<std::uint32_t>(arrival.payload.size()),
      static_cast<std::uint16_t>(arrival.topic.size()),
      static_cast<std::uint16_t>((arrival.retained ? retained_flag : 0) | (arrival.waited ? waited_flag : 0))};
  std::string entry;
  entry.reserve(sizeof header + arrival.topic.size() + arrival.payload.size());
  entry.append(reinterpret_cast<const char*>(&header), sizeof header).append(arrival.topic).append(arrival.payload);
  header.checksum = entry_checksum(entry);
  std::memcpy(entry.data(), &header, sizeof header);
  return entry;
}

std::optional<Arrival> take_entry(std::string_view& bytes) {
  EntryHeader header{};
  if (bytes.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.ticket >= Journal::impossible_ticket) return std::nullopt;
  const auto entry = bytes.substr(0, sizeof header + header.topic_bytes + header.payload_bytes);
  if (entry.size() < sizeof header + header.topic_bytes || entry_checksum(entry) != header.checksum) {
    return std::nullopt;
  }
  bytes.remove_prefix(entry.size());
  return Arrival{header.ticket,
                 from_epoch_ms(header.received),
                 (header.flags & retained_flag) != 0,
                 std::string(entry.substr(sizeof header, header.topic_bytes)),
                 std::string(entry.substr(sizeof header + header.topic_bytes)),
                 (header.flags & waited_flag) != 0};
}

Result<> visit_segment(const Path& path, const std::function<void(const Arrival&)>& visit) {
  const auto content = PONDWATCH_TRY(read_file(path, 2 * segment_bytes));
  if (!content.starts_with(journal_format)) return {};
  auto rest = std::string_view(content).substr(journal_format.size());
  while (const auto arrival = take_entry(rest)) visit(*arrival);
  return {};
}

}  // namespace

Journal::Journal(Path folder) : folder_(std::move(folder)) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    const auto name = entry.path().stem().string();
    Segment segment;
    std::from_chars(name.data(), name.data() + name.size(), segment.first);
    if (entry.path() != path_of(segment)) continue;
    segment.last = segment.first - 1;
    static_cast<void>(visit_segment(entry.path(), [&](const Arrival& arrival) { segment.last = arrival.ticket; }));
    segments_.push_back(segment);
  }
  std::ranges::sort(segments_, {}, &Segment::first);
}

Result<> Journal::each_after(std::int64_t ticket, const std::function<void(const Arrival&)>& visit) const {
  Result<> outcome;
  for (const auto& segment : std::deque(segments_)) {
    if (segment.last <= ticket) continue;
    const auto read = visit_segment(path_of(segment), [&](const Arrival& arrival) {
      if (arrival.ticket > ticket) visit(arrival);
    });
    if (!read) outcome = read;
  }
  return outcome;
}

bool Journal::append(const Arrival& arrival) {
  waiting_bytes_ += waiting_.emplace_back(Entry{arrival.ticket, entry_bytes(arrival)}).bytes.size();
  write_waiting();
  while (waiting_bytes_ > most_waiting_bytes) drop_first_waiting();
  return waiting_.empty();
}

void Journal::write_waiting() {
  while (!waiting_.empty() && write(waiting_.front())) drop_first_waiting();
}

void Journal::drop_first_waiting() {
  waiting_bytes_ -= waiting_.front().bytes.size();
  waiting_.pop_front();
}

bool Journal::write(const Entry& entry) {
  if ((!file_ || file_bytes_ >= segment_bytes) && !start_segment(entry.ticket)) return false;
  if ((file_bytes_ == 0 && !write_all(file_, journal_format)) || !write_all(file_, entry.bytes)) {
    file_ = Descriptor();  // Nothing may follow a torn entry.
    return false;
  }
  file_bytes_ += entry.bytes.size();
  segments_.back().last = entry.ticket;
  return true;
}

bool Journal::start_segment(std::int64_t first) {
  file_ = Descriptor();
  if (segments_.size() >= most_segments || !make_folder(folder_)) return false;
  const Segment fresh{first, first - 1};
  file_ = Descriptor(::open(path_of(fresh).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0640));
  if (!file_) return false;
  file_bytes_ = 0;
  // An empty file carries the count in its name, so it goes only once it has a successor.
  if (!segments_.empty() && segments_.back().last < segments_.back().first) {
    if (segments_.back().first != first) std::remove(path_of(segments_.back()).c_str());
    segments_.pop_back();
  }
  segments_.push_back(fresh);
  return true;
}

void Journal::release(std::int64_t ticket) {
  while (!waiting_.empty() && waiting_.front().ticket <= ticket) drop_first_waiting();
  while (segments_.size() > 1 && segments_.front().last <= ticket) {
    std::remove(path_of(segments_.front()).c_str());
    segments_.pop_front();
  }
}

void Journal::seal() {
  write_waiting();
  start_segment(last_ticket() + 1);
}

Path Journal::path_of(const Segment& segment) const { return folder_ / fmt::format("{}.log", segment.first); }

}  // namespace pondwatch::store
