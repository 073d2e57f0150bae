add_executable(feeding_bench EXCLUDE_FROM_ALL bench.cpp ../../service/feeding/closed_loop.cpp)
target_link_libraries(feeding_bench PRIVATE service_farm models_feed drivers_simulator GTest::gtest)
set_target_properties(feeding_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
