file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(pondwatch_test_support STATIC ${sources})
target_link_libraries(pondwatch_test_support PUBLIC proto_mqtt proto_codec GTest::gtest)
pondwatch_test_code(pondwatch_test_support)
