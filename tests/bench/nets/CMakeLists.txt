add_executable(nets_bench EXCLUDE_FROM_ALL bench.cpp)
target_link_libraries(nets_bench PRIVATE models_nn)
set_target_properties(nets_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
