pondwatch_test(outputs LIBS drivers_outputs pondwatch_test_support PkgConfig::httplib)
