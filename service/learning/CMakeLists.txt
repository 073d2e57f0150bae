pondwatch_library(UNHURRIED
                  USES proto/base proto/settings proto/system proto/types models/alert models/common models/feed
                       service/farm service/text
                  PRIVATE nlohmann_json::nlohmann_json)
