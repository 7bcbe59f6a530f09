cmake_minimum_required(VERSION 3.22)
project(paceline VERSION 0.2.0 LANGUAGES CXX)

option(PACELINE_TESTS "Build the tests" OFF)
option(PACELINE_FUZZ "Link the fuzz targets with libFuzzer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The standard library's headers cost more than most of our files do, so each folder of src/ is compiled as one
# unit. The preset `dev` turns this off.
option(CMAKE_UNITY_BUILD "Compile each library as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With a base folder, clones in different places share their results.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# Leaving fields to their defaults is the point of designated initializers, so that is no cause for a warning.
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-free-nonheap-object) # false alarms inside libstdc++
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options(-Wno-deprecated-declarations) # libstdc++ 12 uses what it deprecates
endif()

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

add_subdirectory(src)
if(PACELINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()

include(cmake/Install.cmake)
