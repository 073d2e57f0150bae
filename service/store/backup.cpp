#include "service/store/backup.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "service/store/integrity.hpp"
#include "service/store/repair.hpp"
#include "service/store/schema.hpp"

namespace pondwatch::store {
namespace {

constexpr std::string_view lock_name = "daemon.lock";

// A checked and synced copy under a draft name, which is removed unless it has been renamed.
class DraftCopy {
 public:
  explicit DraftCopy(Path target)
      : target_(std::move(target)), draft_(fmt::format("{}.{}.tmp", target_.string(), ::getpid())) {}
  DraftCopy(const DraftCopy&) = delete;
  DraftCopy& operator=(const DraftCopy&) = delete;
  ~DraftCopy() { std::remove(draft_.c_str()); }

  // `owner` is for a restore by root, whose file the daemon's user has to be able to write.
  Result<> copy_from(const Path& source, const struct stat* owner = nullptr) {
    const Descriptor file(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640));
    if (!file) return fail(file_error("write", target_));
    PONDWATCH_TRY(sqlite::guard([&] {
      open_for_reading(source)->run("VACUUM INTO ?", std::filesystem::absolute(draft_).string());
      check_integrity(*open_for_reading(draft_));
    }));
    if (owner != nullptr && ::geteuid() == 0 && ::fchown(file.get(), owner->st_uid, owner->st_gid) != 0) {
      return fail(file_error("hand over", target_));
    }
    if (::fsync(file.get()) != 0) return fail(file_error("sync", target_));
    return {};
  }

  Result<> put_in_place() {
    if (std::rename(draft_.c_str(), target_.c_str()) != 0) return fail(file_error("write", target_));
    return sync_folder(std::filesystem::absolute(target_).parent_path());
  }

 private:
  Path target_;
  Path draft_;
};

Result<> require_database(const Path& file) {
  std::error_code error;
  const auto size = std::filesystem::file_size(file, error);
  if (error || size == 0) {
    return bad_input("there is no database at {}: {}", file.string(), error ? error.message() : "the file is empty");
  }
  return {};
}

}  // namespace

Result<> back_up(const Path& data_dir, const Path& file) {
  const auto database = database_path(data_dir);
  PONDWATCH_TRY(require_database(database));
  if (std::filesystem::weakly_canonical(file).string().starts_with(std::filesystem::canonical(database).string())) {
    return bad_input("{} is the database itself, or named like its own files; choose another name", file.string());
  }
  if (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file)) {
    return bad_input("{} is not an ordinary file", file.string());
  }
  DraftCopy copy(file);
  PONDWATCH_TRY(copy.copy_from(database));
  return copy.put_in_place();
}

Result<std::optional<Path>> restore(const Path& file, const Path& data_dir, Time now) {
  PONDWATCH_TRY(require_database(file));
  if (data_locked(data_dir)) return fail("the daemon is running; stop it first");
  PONDWATCH_TRY(make_folder(data_dir));
  const auto database = database_path(data_dir);
  struct stat owner {};
  ::stat(data_dir.c_str(), &owner);
  DraftCopy copy(database);
  if (const auto copied = copy.copy_from(file, &owner); !copied) {
    return bad_input("nothing was restored: {}", copied.error().message);
  }
  std::optional<Path> kept;
  if (std::filesystem::exists(database)) {
    kept = PONDWATCH_TRY(sqlite::guard([&] { return move_aside(database, now, "replaced"); }));
  }
  std::remove((database.string() + "-wal").c_str());  // Left by a deleted database, it would be applied to this one.
  PONDWATCH_TRY(copy.put_in_place());
  return kept;
}

Result<Descriptor> lock_data(const Path& data_dir) {
  PONDWATCH_TRY(make_folder(data_dir));
  // A failing card turns read-only. Nothing on it needs guarding then, and the alarms have to start.
  if (::access(data_dir.c_str(), W_OK) != 0 && errno == EROFS && !data_locked(data_dir)) return Descriptor();
  return lock_file(data_dir / lock_name);
}

bool data_locked(const Path& data_dir) { return file_locked(data_dir / lock_name); }

}  // namespace pondwatch::store
