pondwatch_library(USES proto/base proto/types PRIVATE nlohmann_json::nlohmann_json PkgConfig::utf8proc)
file(GLOB strings CONFIGURE_DEPENDS strings/*.json)
pondwatch_embed(service_text string_files ${strings})
