pondwatch_library(USES proto/base proto/codec proto/devices proto/mqtt proto/settings proto/system drivers/feeder
                       drivers/runner service/config service/notify service/store service/text
                  PRIVATE OpenSSL::Crypto PkgConfig::sodium)
pondwatch_embed(service_setup setup_templates "${PROJECT_SOURCE_DIR}/deploy/config/pondwatch.toml")
