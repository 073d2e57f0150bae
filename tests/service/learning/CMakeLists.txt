pondwatch_test(learning LIBS pondwatch service_learning service_workbench_learning service_store pondwatch_test_support
               nlohmann_json::nlohmann_json)
