cmake_minimum_required(VERSION 3.21)

include(cmake/waveprim-platform.cmake)
waveprim_default_platform()

file(STRINGS library/include/waveprim/core/version.hpp version_lines REGEX "^#define")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/toolchain.cmake)
endif()

project(
  waveprim
  VERSION ${version}
  DESCRIPTION "GPU parallel primitives for HIP"
  LANGUAGES CXX)

option(WAVEPRIM_BUILD_C "Build waveprim::c, the shared library with the C API" OFF)
option(WAVEPRIM_WITH_MPI "Add waveprim::mpi, the calls across MPI ranks" OFF)
option(WAVEPRIM_BUILD_TESTS "Build the tests" OFF)
option(WAVEPRIM_BUILD_BENCHMARKS "Build the comparison with rocPRIM or CUB" OFF)
option(WAVEPRIM_BUILD_EXAMPLES "Build the examples" OFF)
option(WAVEPRIM_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})

if(HIP_PLATFORM STREQUAL "nvidia")
  enable_language(CUDA)
endif()

add_library(waveprim INTERFACE)
add_library(waveprim::waveprim ALIAS waveprim)
target_compile_features(waveprim INTERFACE cxx_std_17)
target_include_directories(waveprim
                           INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/library/include>")

# An installed waveprim serves either platform, so it makes this choice anew in each consumer.
waveprim_add_platform(waveprim_platform "${PROJECT_SOURCE_DIR}/hipify/mapping")
target_link_libraries(waveprim INTERFACE $<BUILD_INTERFACE:waveprim_platform>)

include(cmake/waveprim-hipify.cmake)
waveprim_add_hipcub("${PROJECT_SOURCE_DIR}/hipify")

if(WAVEPRIM_WITH_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
  include(cmake/waveprim-mpi.cmake)
endif()

if(WAVEPRIM_BUILD_C)
  add_subdirectory(library/src)
endif()

if(WAVEPRIM_INSTALL)
  include(cmake/install.cmake)
endif()
if(WAVEPRIM_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/packages.cmake)
endif()

if(WAVEPRIM_BUILD_TESTS
   OR WAVEPRIM_BUILD_BENCHMARKS
   OR WAVEPRIM_BUILD_EXAMPLES)
  include(cmake/programs.cmake)
endif()
if(WAVEPRIM_BUILD_EXAMPLES OR WAVEPRIM_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(WAVEPRIM_BUILD_BENCHMARKS OR WAVEPRIM_BUILD_TESTS)
  add_subdirectory(benchmark)
endif()
if(WAVEPRIM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
