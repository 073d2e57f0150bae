add_test(NAME browser COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" "$<TARGET_FILE:pondwatch>")
set_tests_properties(browser PROPERTIES LABELS browser TIMEOUT 900)
