pondwatch_library(USES proto/base proto/types PUBLIC nlohmann_json::nlohmann_json)
