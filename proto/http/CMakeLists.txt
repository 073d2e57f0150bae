pondwatch_library(UNHURRIED USES proto/base proto/system proto/types PRIVATE PkgConfig::httplib)
