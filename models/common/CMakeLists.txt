pondwatch_library(USES proto/base proto/system PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto)
