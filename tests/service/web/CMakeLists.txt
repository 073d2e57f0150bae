pondwatch_test(web LIBS pondwatch service_web service_reports service_store service_text pondwatch_test_support
               nlohmann_json::nlohmann_json PkgConfig::httplib OpenSSL::SSL OpenSSL::Crypto)
