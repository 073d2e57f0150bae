pondwatch_library(UNHURRIED USES proto/base proto/system proto/types PRIVATE PkgConfig::toml PkgConfig::utf8proc)
