#include "service/notify/reach.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "proto/system/files.hpp"
#include "service/notify/requests.hpp"

namespace pondwatch::notify {
namespace {

std::optional<std::string> why_unusable(const Contact& contact) {
  const Batch batch{{{.reason = Reason::test}}};
  if (const auto request = make_request(contact, batch, {}, {}); !request) return request.error().message;
  if (std::error_code error; contact.ca_file && !std::filesystem::is_regular_file(*contact.ca_file, error)) {
    return fmt::format("there is no file {}", contact.ca_file->string());
  }
  return std::nullopt;
}

// The first of the contact's files that this thread lacks the right to read.
std::optional<Path> forbidden_file(const Contact& contact) {
  for (const auto& file : {contact.secret_file, contact.ca_file}) {
    if (!file) continue;
    const Descriptor opened(::open(file->c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!opened && errno == EACCES) return file;
  }
  return std::nullopt;
}

// The same for the owner of a folder, as far as root can tell: that user's further groups are not tried.
std::optional<Path> forbidden_to_owner(const Contact& contact, const struct stat& folder) {
  const auto own_group = static_cast<gid_t>(::setfsgid(folder.st_gid));
  const auto own_user = static_cast<uid_t>(::setfsuid(folder.st_uid));
  auto file = forbidden_file(contact);
  ::setfsuid(own_user);
  ::setfsgid(own_group);
  return file;
}

}  // namespace

Reach check_reach(const NotifySettings& settings) {
  Reach reach{settings.contacts.size()};
  for (const auto& contact : settings.contacts) {
    if (auto problem = why_unusable(contact)) reach.unusable.emplace_back(contact.name, std::move(*problem));
  }
  return reach;
}

Reach check_reach(const NotifySettings& settings, const Path& data_dir) {
  struct stat folder {};
  const bool owner_known = ::stat(data_dir.c_str(), &folder) == 0;
  if (owner_known && folder.st_uid == ::geteuid()) return check_reach(settings);

  const bool can_act_as_owner = owner_known && ::geteuid() == 0;
  Reach reach{settings.contacts.size()};
  for (const auto& contact : settings.contacts) {
    if (const auto file = forbidden_file(contact)) {
      reach.unchecked.emplace_back(contact.name, fmt::format("you may not read {}; try with sudo", file->string()));
    } else if (auto problem = why_unusable(contact)) {
      reach.unusable.emplace_back(contact.name, std::move(*problem));
    } else if (const auto hidden = can_act_as_owner ? forbidden_to_owner(contact, folder) : std::nullopt) {
      reach.unchecked.emplace_back(
          contact.name,
          fmt::format("root can read {}, but the daemon's user seems unable to; give it to the owner of {}",
                      hidden->string(), data_dir.string()));
    }
  }
  return reach;
}

std::string describe(const Reach& reach, const Texts& texts) {
  if (reach.contacts == 0) return texts("notify.no_contacts");
  std::vector<std::string> problems;
  problems.reserve(reach.unusable.size());
  for (const auto& [name, problem] : reach.unusable) problems.push_back(fmt::format("{} ({})", name, problem));
  if (problems.empty()) return "";
  return texts(reach.nobody() ? "notify.none_usable" : "notify.some_unusable",
               {{"contacts", fmt::to_string(fmt::join(problems, ", "))}});
}

std::vector<std::string> reach_warnings(const Reach& reach) {
  std::vector<std::string> warnings;
  if (auto known = describe(reach, Texts::in("en")); !known.empty()) warnings.push_back(std::move(known));
  for (const auto& [name, reason] : reach.unchecked) {
    warnings.push_back(fmt::format("Whether alarms can be sent to {} could not be checked: {}.", name, reason));
  }
  return warnings;
}

}  // namespace pondwatch::notify
