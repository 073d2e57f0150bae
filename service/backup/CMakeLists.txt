pondwatch_library(UNHURRIED
                  USES proto/base proto/codec proto/mqtt proto/settings proto/sqlite proto/system proto/types
                       drivers/feeder service/config service/setup service/store service/text
                  PRIVATE nlohmann_json::nlohmann_json PkgConfig::sodium)
