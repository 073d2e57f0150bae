# Preloaded into programs that may be built without the sanitizers, so it must not need their libraries.
add_library(faulty_disk MODULE disk/faulty_disk.cpp)
target_link_libraries(faulty_disk PRIVATE pondwatch_options ${CMAKE_DL_LIBS})
target_compile_options(faulty_disk PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(faulty_disk PRIVATE -fno-sanitize=all)
set_target_properties(faulty_disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

pondwatch_test(faults LABELS e2e faults LIBS pondwatch pondwatch_test_support service_daemon drivers_simulator)
add_dependencies(faults_test faulty_disk)
target_compile_definitions(faults_test PRIVATE
                           FAKETIME_LIBRARY="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/faketime/libfaketimeMT.so.1")
