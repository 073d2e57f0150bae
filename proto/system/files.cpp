#include "proto/system/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "proto/base/encoding.hpp"

namespace pondwatch {

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

Error file_error(std::string_view verb, const Path& path) {
  return {fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(errno))};
}

Result<std::string> read_file(const Path& path, std::size_t limit_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string content;
  std::array<char, 16384> block{};
  while (file) {
    const auto count = ::read(file.get(), block.data(), block.size());
    if (count == 0) return content;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) break;
    content.append(block.data(), static_cast<std::size_t>(count));
    if (content.size() > limit_bytes) {
      return bad_input("{} is larger than the limit of {} bytes", path.string(), limit_bytes);
    }
  }
  return bad_input("{}", file_error("read", path).message);
}

Result<std::string> read_text_file(const Path& path, std::size_t limit_bytes) {
  auto text = to_utf8(PONDWATCH_TRY(read_file(path, limit_bytes)));
  if (!text) return fail(text.error().during(path.string()));
  return text;
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

Result<> write_file(const Path& path, std::string_view content, unsigned mode) {
  const Path draft = fmt::format("{}.{}.tmp", path.string(), ::getpid());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, mode));
  if (!file || !write_all(file, content) || ::fsync(file.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) {
    auto error = file_error("write", path);
    ::unlink(draft.c_str());
    return fail(std::move(error));
  }
  return sync_folder(path.has_parent_path() ? path.parent_path() : ".");
}

Result<> make_folder(const Path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return fail("cannot create {}: {}", folder.string(), error.message());
  return {};
}

Result<> sync_folder(const Path& folder) {
  const Descriptor handle(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!handle || ::fsync(handle.get()) != 0) return fail(file_error("sync", folder));
  return {};
}

Result<Descriptor> lock_file(const Path& path) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
  if (!file) return fail(file_error("open", path));
  struct flock whole {
    .l_type = F_WRLCK
  };
  if (::fcntl(file.get(), F_OFD_SETLK, &whole) != 0) return fail("another pondwatch process holds {}", path.string());
  return file;
}

bool file_locked(const Path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock whole {
    .l_type = F_RDLCK
  };
  return file && ::fcntl(file.get(), F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

}  // namespace pondwatch
