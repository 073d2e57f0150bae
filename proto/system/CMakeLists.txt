pondwatch_library(UNHURRIED USES proto/base PUBLIC Threads::Threads PRIVATE spdlog::spdlog PkgConfig::systemd)
