pondwatch_library(UNHURRIED USES proto/base proto/settings PRIVATE PkgConfig::modbus PkgConfig::sodium)
