#pragma once

#include <sys/types.h>

#include <string>

#include "proto/system/files.hpp"

namespace pondwatch::setup {

struct Permissions {
  uid_t user = 0;
  gid_t group = 0;
  mode_t mode = 0;
};

// Fails if the box has no such user or group.
Result<Permissions> permissions_for(const std::string& user, const std::string& group, mode_t mode);
// For whoever runs this process.
Permissions own_permissions(mode_t mode);
std::string own_user_name();

Result<> apply_permissions(const Path& path, const Permissions& permissions);
// Whose a new file in this folder should be: under sudo the folder's owner's, and otherwise our own.
Permissions permissions_within(const Path& folder, mode_t mode);
// As write_file(), and the file has its owner and mode before it has its name.
Result<> write_owned_file(const Path& file, std::string_view content, const Permissions& permissions);
// Whether anything has this name, even a link that leads nowhere.
bool is_taken(const Path& path);
// Under sudo: whether the folder's owner may not read the file.
bool hidden_from_owner_of(const Path& folder, const Path& file);

// Call before writing to a data folder. Under sudo, what this thread creates from now on belongs to the folder's owner
// and not to root, so the service can still open it. Otherwise it does nothing.
void create_files_as_owner_of(const Path& folder);

}  // namespace pondwatch::setup
