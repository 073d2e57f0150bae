pondwatch_test(quantities LABELS e2e LIBS pondwatch pondwatch_test_support nlohmann_json::nlohmann_json)
