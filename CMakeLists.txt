cmake_minimum_required(VERSION 3.25)
project(pondwatch VERSION 0.1.0 DESCRIPTION "Water alarms, forecasts and feeding for shrimp and fish farms"
        LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

option(PONDWATCH_TESTS "Build the tests" ON)
option(PONDWATCH_PRECOMPILE "Share one precompiled header between the unoptimised targets; needs clang" OFF)
option(PONDWATCH_WERROR "Treat compiler warnings as errors" ON)

include(deploy/cmake/dependencies.cmake)
include(deploy/cmake/layers.cmake)
include(deploy/cmake/targets.cmake)

pondwatch_add_folders(proto/* models/* drivers/* service/* service/workbench/*)

find_package(GTest QUIET)
enable_testing()
if(PONDWATCH_TESTS)
  add_subdirectory(tests)
elseif(GTest_FOUND)
  add_subdirectory(tests EXCLUDE_FROM_ALL)  # Tests and benchmarks are then built by name.
endif()

include(deploy/cmake/package.cmake OPTIONAL)
