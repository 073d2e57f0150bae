#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>

namespace pondwatch {

// An expected failure, worded for the person who has to act on it.
struct Error {
  std::string message;
  bool bad_input = false;  // The caller's mistake (exit code 2) rather than ours or the machine's (1).
  bool damaged = false;    // Stored data is corrupt, so trying again will not help.

  [[nodiscard]] Error during(std::string_view context) const {
    return {std::string(context) + ": " + message, bad_input, damaged};
  }
};

template <class T = void>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

inline Failure fail(Error error) { return Failure(std::move(error)); }

template <class... Args>
Failure fail(fmt::format_string<Args...> format, Args&&... args) {
  return Failure(Error{fmt::format(format, std::forward<Args>(args)...), false});
}

template <class... Args>
Failure bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return Failure(Error{fmt::format(format, std::forward<Args>(args)...), true});
}

namespace detail {
template <class T>
T unwrap(Result<T>&& result) {
  return std::move(*result);
}
inline void unwrap(Result<>&& /*result*/) {}
}  // namespace detail

}  // namespace pondwatch

// The value of a Result, or a return of its error from the enclosing function.
#define PONDWATCH_TRY(...)                                                              \
  __extension__({                                                                       \
    auto pondwatch_tried = (__VA_ARGS__);                                               \
    if (!pondwatch_tried) return ::pondwatch::fail(std::move(pondwatch_tried.error())); \
    ::pondwatch::detail::unwrap(std::move(pondwatch_tried));                            \
  })
