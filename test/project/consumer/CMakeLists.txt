cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(HIP_PLATFORM STREQUAL "nvidia")
  enable_language(CUDA)
  set_source_files_properties(main.cpp PROPERTIES LANGUAGE CUDA)
endif()

find_package(waveprim 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE waveprim::waveprim)
