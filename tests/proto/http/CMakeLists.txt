pondwatch_test(http LIBS proto_http pondwatch_test_support PkgConfig::httplib)
