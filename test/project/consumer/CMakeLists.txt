cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF) # nvcc knows no -std=gnu++17.

# hipcc compiles every C++ source for the GPU. Without it, CMake needs a GPU language.
if(HIP_PLATFORM STREQUAL "nvidia" AND NOT CMAKE_CXX_COMPILER MATCHES "hipcc$")
  enable_language(CUDA)
  set_source_files_properties(main.cpp PROPERTIES LANGUAGE CUDA)
elseif(USE_HIP_LANGUAGE)
  enable_language(HIP)
  set_source_files_properties(main.cpp PROPERTIES LANGUAGE HIP)
endif()

if(WAVEPRIM_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(waveprim GIT_REPOSITORY "${WAVEPRIM_REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(waveprim)
elseif(WAVEPRIM_CHECKOUT)
  add_subdirectory("${WAVEPRIM_CHECKOUT}" waveprim)
else()
  find_package(waveprim 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE waveprim::waveprim)
