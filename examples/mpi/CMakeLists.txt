# A project of its own, which uses an installed waveprim. See docs/guide/mpi.md.
cmake_minimum_required(VERSION 3.21)
project(totals LANGUAGES CXX)

if(HIP_PLATFORM STREQUAL "nvidia")
  enable_language(CUDA)
  set_source_files_properties(totals.cpp PROPERTIES LANGUAGE CUDA)
endif()

find_package(waveprim REQUIRED COMPONENTS mpi)
add_executable(totals totals.cpp)
target_link_libraries(totals PRIVATE waveprim::mpi)
