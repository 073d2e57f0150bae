#include "proto/system/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <memory>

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

}  // namespace

void set_threshold(Severity severity) { logger().set_level(level_for(severity)); }

void write(Severity severity, std::string_view text) { logger().log(level_for(severity), text); }

}  // namespace pondwatch::log
