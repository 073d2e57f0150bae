pondwatch_test(formats LABELS e2e LIBS pondwatch pondwatch_test_support drivers_feeder drivers_runner service_learning
               service_config service_notify service_store service_web nlohmann_json::nlohmann_json)
target_compile_definitions(formats_test PRIVATE
                           FAKETIME_LIBRARY="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/faketime/libfaketimeMT.so.1")
