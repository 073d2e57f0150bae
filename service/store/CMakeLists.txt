pondwatch_library(USES proto/base proto/codec proto/settings proto/sqlite proto/system proto/types service/farm
                  PRIVATE PkgConfig::sodium nlohmann_json::nlohmann_json)
file(GLOB migrations CONFIGURE_DEPENDS migrations/*.sql)
pondwatch_embed(service_store migration_files ${migrations})
