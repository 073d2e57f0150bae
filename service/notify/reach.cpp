#include "service/notify/reach.hpp"

#include <fmt/format.h>

#include "service/notify/requests.hpp"

namespace pondwatch::notify {

Reach check_reach(const NotifySettings& settings) {
  Reach reach{settings.contacts.size()};
  const Batch batch{{{.reason = Reason::test}}};
  for (const auto& contact : settings.contacts) {
    if (const auto request = make_request(contact, batch, {}, {}); !request) {
      reach.unusable.emplace_back(contact.name, request.error().message);
    } else if (std::error_code error; contact.ca_file && !std::filesystem::is_regular_file(*contact.ca_file, error)) {
      reach.unusable.emplace_back(contact.name, fmt::format("there is no file {}", contact.ca_file->string()));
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

}  // namespace pondwatch::notify
