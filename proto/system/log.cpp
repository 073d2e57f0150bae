#include "proto/system/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <iostream>
#include <memory>

#include "proto/base/controls.hpp"

namespace pondwatch::log {
namespace {

spdlog::logger& logger() {
  // Never destroyed: library threads may still log while the process exits.
  static auto* const instance = [] {
    auto* made = new spdlog::logger("pondwatch", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("%H:%M:%S %l: %v");
    return made;
  }();
  return *instance;
}

spdlog::level::level_enum level_for(Severity severity) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return levels.at(static_cast<std::size_t>(severity));
}

// It keeps nothing between writes, so threads may share it. A character has to come in one write to be recognised.
class EscapingBuffer : public std::streambuf {
 public:
  explicit EscapingBuffer(std::streambuf& target) : target_(target) {}

 protected:
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    const auto escaped = escape_controls({text, static_cast<std::size_t>(size)});
    return target_.sputn(escaped.data(), std::ssize(escaped)) == std::ssize(escaped) ? size : 0;
  }
  int_type overflow(int_type letter) override {
    if (letter == traits_type::eof()) return traits_type::not_eof(letter);
    const char byte = traits_type::to_char_type(letter);
    if (letter >= 0x80) return target_.sputc(byte);
    return xsputn(&byte, 1) == 1 ? letter : traits_type::eof();
  }
  int sync() override { return target_.pubsync(); }

 private:
  std::streambuf& target_;
};

}  // namespace

void set_threshold(Severity severity) { logger().set_level(level_for(severity)); }

void write(Severity severity, std::string_view text) { logger().log(level_for(severity), escape_controls(text)); }

void escape_standard_streams() {
  // Never destroyed, as the streams are flushed after every destructor has run.
  static auto* const out = new EscapingBuffer(*std::cout.rdbuf());
  static auto* const errors = new EscapingBuffer(*std::cerr.rdbuf());
  std::cout.rdbuf(out);
  std::cerr.rdbuf(errors);
}

}  // namespace pondwatch::log
