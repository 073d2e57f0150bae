pondwatch_library(USES proto/base proto/codec proto/devices proto/settings proto/types models/common models/planning
                       models/tabular service/text
                  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
