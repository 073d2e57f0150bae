#pragma once

#include "proto/settings/section.hpp"
#include "service/farm/notices/contacts.hpp"

namespace pondwatch {

// [notify] and [[notify.contacts]].
NotifySettings read_notify_settings(const Section& root);

}  // namespace pondwatch
