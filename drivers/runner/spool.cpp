#include "drivers/runner/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "proto/system/log.hpp"

namespace pondwatch {
namespace {

// Files are named like 0000000012.spool1. The format's version is in the name, where a torn write cannot reach it.
constexpr std::string_view spool_suffix = ".spool";
constexpr int spool_format = 1;
constexpr std::uintmax_t largest_segment_bytes = 512 << 10;

template <class T>
bool read_whole_number(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end();
}

}  // namespace

Result<Spool> Spool::open(const Path& folder, std::uintmax_t limit_bytes) {
  PONDWATCH_TRY(make_folder(folder));
  Spool spool(folder, limit_bytes, PONDWATCH_TRY(lock_file(folder / "lock")));
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const auto suffix = entry->path().extension().string();
    SegmentId id = 0;
    int format = 0;
    if (!suffix.starts_with(spool_suffix) || !read_whole_number(suffix.substr(spool_suffix.size()), format)) continue;
    if (format > spool_format) {
      return fail("{} was written by a newer pondwatch; run that release until its spool is empty",
                  entry->path().string());
    }
    if (!read_whole_number(entry->path().stem().string(), id) || entry->path() != spool.path_of(id)) continue;
    std::error_code unreadable;
    const auto size = entry->file_size(unreadable);
    spool.bytes_ += spool.segments_[id].bytes = unreadable ? 0 : size;
    spool.newest_ = std::max(spool.newest_, id);
  }
  if (error) return fail("cannot list {}: {}", folder.string(), error.message());
  spool.newest_inherited_ = spool.newest_;
  return spool;
}

Result<> Spool::add(const SpooledReading& reading) {
  if (!active_ || segments_.at(newest_).bytes >= std::min(largest_segment_bytes, limit_bytes_ / 8)) {
    PONDWATCH_TRY(start_segment());
  }
  PONDWATCH_TRY(append(newest_, reading_line(reading)));
  (*segments_.at(newest_).unconfirmed)[reading.stream].insert(reading.seq);
  unsynced_ = true;
  if (bytes_ > limit_bytes_) tidy();
  return {};
}

// If a note of confirmation is lost, the reading is only sent once more. So these are neither synced nor checked.
void Spool::confirm(const ReadingStream& stream, const std::vector<SeqRange>& ranges) {
  for (auto& [id, segment] : segments_) {
    if (!segment.unconfirmed || !segment.unconfirmed->contains(stream)) continue;
    std::string lines;
    for (const auto range : ranges) {
      if (mark_confirmed(*segment.unconfirmed, stream, range)) lines += ack_line(stream, range);
    }
    if (!lines.empty() && (is_active(id) || !segment.unconfirmed->empty())) std::ignore = append(id, lines);
  }
  tidy();
}

void Spool::step_clock(Millis step) {
  for (auto entry = segments_.upper_bound(newest_inherited_); entry != segments_.end(); ++entry) {
    if (const auto noted = append(entry->first, step_line(step)); !noted) log::warning("{}", noted.error().message);
  }
  unsynced_ = true;
}

Result<> Spool::sync() {
  if (!active_ || !unsynced_ || segments_.at(newest_).unconfirmed->empty()) return {};
  if (::fdatasync(active_.get()) != 0) return fail(file_error("sync", path_of(newest_)));
  unsynced_ = false;
  return {};
}

std::optional<Spool::Batch> Spool::next_batch(SegmentId after, const Wanted& wanted) {
  const auto found = std::find_if(segments_.upper_bound(after), segments_.end(), [&](const auto& entry) {
    const auto& known = entry.second.unconfirmed;
    return !known || std::ranges::any_of(
                         *known, [&](const auto& stream) { return wanted(stream.first, stream.second.lowest()); });
  });
  if (found == segments_.end()) return std::nullopt;
  auto& [id, segment] = *found;
  Batch batch{id};
  const auto text = read_file(path_of(id), 64 * largest_segment_bytes);
  if (!text) {
    log::warning("{}", text.error().message);
    if (std::error_code error; !std::filesystem::exists(path_of(id), error) && !error) remove(id);
    return batch;
  }
  auto contents = parse_segment(*text);
  if (!segment.unconfirmed && contents.damaged_lines > 0) {
    log::warning("{}: skipped {} damaged lines", path_of(id).string(), contents.damaged_lines);
  }
  segment.unconfirmed = std::move(contents.unconfirmed);
  batch.readings = std::move(contents.readings);
  tidy();
  return batch;
}

bool Spool::holds(SegmentId segment, const SpooledReading& reading) const {
  const auto found = segments_.find(segment);
  return found != segments_.end() && found->second.unconfirmed &&
         is_unconfirmed(*found->second.unconfirmed, reading.stream, reading.seq);
}

Path Spool::path_of(SegmentId id) const { return folder_ / fmt::format("{:010}{}{}", id, spool_suffix, spool_format); }

Result<> Spool::start_segment() {
  const auto synced = sync();
  if (!synced) log::warning("{}", synced.error().message);
  PONDWATCH_TRY(make_folder(folder_));
  const auto path = path_of(newest_ + 1);
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
  if (!file) return fail(file_error("create", path));
  active_ = std::move(file);
  segments_[++newest_].unconfirmed.emplace();
  tidy();
  return sync_folder(folder_);
}

Result<> Spool::append(SegmentId id, std::string_view text) {
  const Descriptor older(is_active(id) ? -1 : ::open(path_of(id).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!write_all(is_active(id) ? active_ : older, text)) return fail(file_error("write", path_of(id)));
  segments_.at(id).bytes += text.size();
  bytes_ += text.size();
  return {};
}

void Spool::remove(SegmentId id) {
  if (is_active(id)) active_ = Descriptor();
  ::unlink(path_of(id).c_str());
  bytes_ -= segments_.at(id).bytes;
  segments_.erase(id);
}

void Spool::tidy() {
  for (auto entry = segments_.begin(); entry != segments_.end();) {
    const auto& [id, segment] = *entry++;
    if (!is_active(id) && segment.unconfirmed && segment.unconfirmed->empty()) remove(id);
  }
  while (bytes_ > limit_bytes_ && !is_active(segments_.begin()->first)) {
    log::warning("The spool is full, so its oldest readings are dropped. Check the daemon, or raise drivers.spool_mb.");
    remove(segments_.begin()->first);
  }
}

}  // namespace pondwatch
