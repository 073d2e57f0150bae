pondwatch_library(UNHURRIED
                  USES proto/base proto/codec proto/mqtt proto/settings proto/sqlite proto/system proto/types
                       service/text
                  PRIVATE PkgConfig::httplib PkgConfig::sodium)
