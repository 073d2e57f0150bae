add_executable(web_bench EXCLUDE_FROM_ALL web_bench.cpp)
target_link_libraries(web_bench PRIVATE pondwatch_options service_store pondwatch_test_support
                      nlohmann_json::nlohmann_json PkgConfig::httplib)
set_target_properties(web_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
add_dependencies(web_bench pondwatch)
