# How a folder becomes a library, and how the libraries become the executable.

set(PONDWATCH_NUMERIC_DEBUG_FLAGS -O2 CACHE STRING "Flags for the numeric libraries in a debug build")

# Warnings, and includes from the root of the repository.
# g++ 12 warns wrongly about copies of an empty std::optional, and takes a unity build's sources for headers.
set(gcc_false_alarms -Wno-maybe-uninitialized -Wno-subobject-linkage -Wno-psabi)
add_library(pondwatch_options INTERFACE)
target_include_directories(pondwatch_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_options(pondwatch_options INTERFACE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                       "$<$<CXX_COMPILER_ID:GNU>:${gcc_false_alarms}>" $<$<BOOL:${PONDWATCH_WERROR}>:-Werror>)

# Parsed once for all targets. `tests/lint alone` checks that no file depends on that.
set(pondwatch_common_headers <algorithm> <atomic> <chrono> <cmath> <condition_variable> <deque> <filesystem>
    <functional> <map> <memory> <mutex> <optional> <random> <set> <span> <sstream> <thread> <unordered_map> <variant>
    <vector> <fmt/format.h> <tl/expected.hpp> <nlohmann/json.hpp>)
if(PONDWATCH_PRECOMPILE)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(pondwatch_precompiled OBJECT "${PROJECT_BINARY_DIR}/precompiled.cpp")
  target_link_libraries(pondwatch_precompiled PRIVATE fmt::fmt)
  target_precompile_headers(pondwatch_precompiled PRIVATE ${pondwatch_common_headers})
endif()

function(pondwatch_precompile target)
  if(PONDWATCH_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM pondwatch_precompiled)
  endif()
endfunction()

# Adds every folder that matches a pattern and has a CMakeLists.txt.
function(pondwatch_add_folders)
  list(TRANSFORM ARGN APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
  file(GLOB lists CONFIGURE_DEPENDS ${patterns})
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

# The target of a folder: proto/base is proto_base.
function(pondwatch_targets_of result)
  string(REPLACE / _ targets "${ARGN}")
  set(${result} "${targets}" PARENT_SCOPE)
endfunction()

# Links TARGET to the folders that it uses, and fails its build if one of its files includes from any other.
function(pondwatch_uses target)
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  pondwatch_check_layers(${folder} ${ARGN})
  pondwatch_targets_of(used ${ARGN})
  target_link_libraries(${target} PUBLIC pondwatch_options ${used})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.hpp *.inc)
  set(script "${PROJECT_SOURCE_DIR}/deploy/cmake/check_includes.cmake")
  add_custom_command(OUTPUT includes.checked
                     COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -DFOLDER=${folder} "-DUSES=${ARGN}"
                             -P "${script}"
                     COMMAND "${CMAKE_COMMAND}" -E touch includes.checked
                     DEPENDS ${files} "${script}" COMMENT "Checking what ${folder} includes" VERBATIM)
  target_sources(${target} PRIVATE includes.checked)
endfunction()

# pondwatch_library([NUMERIC | UNHURRIED] [USES folders...] [PUBLIC libs...] [PRIVATE libs...])
# Builds the *.cpp in and below this folder. NUMERIC code stays fast in debug builds. UNHURRIED code waits for people
# or the network, so it gains nothing from -O2, which costs half as much again to compile.
function(pondwatch_library)
  cmake_parse_arguments(arg "NUMERIC;UNHURRIED" "" "USES;PUBLIC;PRIVATE" ${ARGN})
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  pondwatch_targets_of(target ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${target} STATIC ${sources})
  pondwatch_uses(${target} ${arg_USES})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_NUMERIC)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Debug>:${PONDWATCH_NUMERIC_DEBUG_FLAGS}>)
  else()
    pondwatch_precompile(${target})
  endif()
  if(arg_UNHURRIED)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  set_property(GLOBAL APPEND PROPERTY pondwatch_libraries ${target})
endfunction()

# pondwatch_embed(TARGET FUNCTION files...)
# Builds the files into TARGET and defines `std::span<const EmbeddedFile> pondwatch::FUNCTION()`.
# A file in the build folder has to be made by a target that TARGET depends on.
function(pondwatch_embed target function)
  set(blobs "")
  set(rows "")
  set(paths "")
  set(built "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file OUTPUT_VARIABLE path)
    cmake_path(GET path FILENAME name)
    string(MAKE_C_IDENTIFIER "pondwatch_${function}_${name}" symbol)
    string(APPEND blobs "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${path}\"\n${symbol}_end:\n.popsection)\");\n"
           "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND rows "      {\"${name}\", {${symbol}, ${symbol}_end}},\n")
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR "${path}" is_built)
    if(is_built)
      list(APPEND built "${path}")
      continue()
    endif()
    list(APPEND paths "${path}")
    # A compiler cache does not see included bytes, so the source carries their hash.
    file(SHA256 "${path}" hash)
    string(APPEND blobs "static_assert(sizeof \"${hash}\" > 1);\n")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "proto/base/embedded.hpp"
@blobs@
namespace pondwatch {
std::span<const EmbeddedFile> @function@() {
  static const EmbeddedFile files[] = {
@rows@  };
  return files;
}
}
]])
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON OBJECT_DEPENDS "${built}")
  target_sources(${target} PRIVATE "${source}")
endfunction()
