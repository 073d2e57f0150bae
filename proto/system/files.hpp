#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "proto/base/result.hpp"

namespace pondwatch {

using Path = std::filesystem::path;

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

// "cannot <verb> <path>: <errno's text>".
Error file_error(std::string_view verb, const Path& path);

// A missing, unreadable or larger file is bad input.
Result<std::string> read_file(const Path& path, std::size_t limit_bytes);
// The same for a file that a person may have saved, as UTF-8. Only a byte-order mark names another encoding.
Result<std::string> read_text_file(const Path& path, std::size_t limit_bytes);

// Returns false, with errno set, unless every byte was written.
bool write_all(const Descriptor& file, std::string_view bytes);

// Replaces the file atomically and durably: after a power cut it is the old one or the new one.
Result<> write_file(const Path& path, std::string_view content, unsigned mode = 0644);

Result<> make_folder(const Path& folder);
// Makes the creation, renaming or removal of the folder's files durable.
Result<> sync_folder(const Path& folder);

// An exclusive lock that lasts as long as the descriptor. Fails at once if another process holds it.
Result<Descriptor> lock_file(const Path& path);
// Asks without taking the lock, so it never gets in the holder's way.
bool file_locked(const Path& path);

}  // namespace pondwatch
