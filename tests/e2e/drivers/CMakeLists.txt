pondwatch_test(drivers_e2e LABELS e2e LIBS pondwatch service_store pondwatch_test_support PkgConfig::httplib)
