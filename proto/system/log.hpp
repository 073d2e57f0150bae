#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

// Logs go to standard error. Safe from any thread.
namespace pondwatch::log {

enum class Severity { debug, info, warning, error };

void set_threshold(Severity severity);
void write(Severity severity, std::string_view text);

// The log escapes what a terminal would obey. This makes std::cout and std::cerr do the same.
void escape_standard_streams();

template <class... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Severity::debug, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Severity::info, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Severity::warning, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Severity::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace pondwatch::log
