pondwatch_library(USES proto/base proto/codec proto/devices proto/system service/config
                  PRIVATE OpenSSL::Crypto PkgConfig::sodium)
pondwatch_embed(service_setup setup_templates "${PROJECT_SOURCE_DIR}/deploy/config/pondwatch.toml")
