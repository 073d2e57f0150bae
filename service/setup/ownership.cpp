#include "service/setup/ownership.hpp"

#include <fcntl.h>
#include <grp.h>
#include <linux/securebits.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace pondwatch::setup {

Result<Permissions> permissions_for(const std::string& user, const std::string& group, mode_t mode) {
  const auto* user_entry = ::getpwnam(user.c_str());
  const auto* group_entry = ::getgrnam(group.c_str());
  if (user_entry == nullptr || group_entry == nullptr) {
    return fail("this box lacks the user {} or the group {}; install the packages pondwatch and mosquitto", user,
                group);
  }
  return Permissions{user_entry->pw_uid, group_entry->gr_gid, mode};
}

Permissions own_permissions(mode_t mode) { return {::geteuid(), ::getegid(), mode}; }

std::string own_user_name() {
  const auto* entry = ::getpwuid(::geteuid());
  return entry == nullptr ? "nobody" : entry->pw_name;
}

Result<> apply_permissions(const Path& path, const Permissions& permissions) {
  if (::chown(path.c_str(), permissions.user, permissions.group) != 0 || ::chmod(path.c_str(), permissions.mode) != 0) {
    return fail(file_error("set the owner and mode of", path));
  }
  return {};
}

Permissions permissions_within(const Path& folder, mode_t mode) {
  struct stat found {};
  if (::geteuid() != 0 || ::stat(folder.c_str(), &found) != 0) return own_permissions(mode);
  return {found.st_uid, found.st_gid, mode};
}

// By descriptor, as root does this in folders where a service could put a link in the file's place.
Result<> write_owned_file(const Path& file, std::string_view content, const Permissions& permissions) {
  auto draft = file.string() + ".XXXXXX.tmp";
  const Descriptor written(::mkostemps(draft.data(), std::string_view(".tmp").size(), O_CLOEXEC));
  if (!written || !write_all(written, content) || ::fchown(written.get(), permissions.user, permissions.group) != 0 ||
      ::fchmod(written.get(), permissions.mode) != 0 || ::fsync(written.get()) != 0 ||
      ::rename(draft.c_str(), file.c_str()) != 0) {
    auto error = file_error("write", file);
    ::unlink(draft.c_str());
    return fail(std::move(error));
  }
  return sync_folder(file.parent_path());
}

bool is_taken(const Path& path) {
  std::error_code unknown;
  return std::filesystem::exists(std::filesystem::symlink_status(path, unknown));
}

bool hidden_from_owner_of(const Path& folder, const Path& file) {
  const auto owner = permissions_within(folder, 0);
  if (owner.user == ::geteuid()) return false;
  // A key is often shared through a group such as ssl-cert. Root itself needs no groups.
  if (const auto* user = ::getpwuid(owner.user)) ::initgroups(user->pw_name, owner.group);
  const auto own_group = static_cast<gid_t>(::setfsgid(owner.group));
  const auto own_user = static_cast<uid_t>(::setfsuid(owner.user));
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  ::setfsuid(own_user);
  ::setfsgid(own_group);
  return !opened;
}

void create_files_as_owner_of(const Path& folder) {
  struct stat found {};
  if (::geteuid() != 0 || ::stat(folder.c_str(), &found) != 0 || found.st_uid == 0) return;
  // Root keeps its right to read a backup or an export wherever it lies.
  ::prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP);
  ::setfsgid(found.st_gid);
  ::setfsuid(found.st_uid);
  ::umask(S_IRWXG | S_IRWXO);
}

}  // namespace pondwatch::setup
