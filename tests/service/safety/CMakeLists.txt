# Libraries of their own, so that they are optimised whenever the product is. The checker links to nothing of it.
file(GLOB checker_sources CONFIGURE_DEPENDS checker/*.cpp)
add_library(safety_checker STATIC ${checker_sources})
target_link_libraries(safety_checker PUBLIC pondwatch_options)

file(GLOB world_sources CONFIGURE_DEPENDS world/*.cpp)
add_library(safety_world STATIC ${world_sources})
target_link_libraries(safety_world PUBLIC safety_checker PRIVATE service_daemon models_alert fmt::fmt)
pondwatch_precompile(safety_world)

pondwatch_test(safety LIBS safety_world)
