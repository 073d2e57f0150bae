add_executable(forecast_bench EXCLUDE_FROM_ALL bench.cpp)
target_link_libraries(forecast_bench PRIVATE models_alert)
set_target_properties(forecast_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
