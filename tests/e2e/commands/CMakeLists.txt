pondwatch_test(commands LABELS e2e
               LIBS pondwatch drivers_feeder drivers_runner drivers_transport service_daemon pondwatch_test_support
                    nlohmann_json::nlohmann_json PkgConfig::httplib)
