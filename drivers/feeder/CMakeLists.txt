pondwatch_library(UNHURRIED
                  USES proto/base proto/codec proto/http proto/mqtt proto/settings proto/system proto/types
                       drivers/transport
                  PRIVATE nlohmann_json::nlohmann_json)
