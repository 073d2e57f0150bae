pondwatch_library(UNHURRIED
                  USES proto/base proto/codec proto/http proto/system drivers/transport
                  PRIVATE nlohmann_json::nlohmann_json)
