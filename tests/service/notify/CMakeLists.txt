pondwatch_test(notify LIBS service_notify pondwatch_test_support PkgConfig::httplib)
