cmake_minimum_required(VERSION 3.21)
project(best_scores LANGUAGES C)

find_package(waveprim REQUIRED COMPONENTS c)
add_executable(best_scores best_scores.c)
target_link_libraries(best_scores PRIVATE waveprim::c)

# The program gets its memory from the GPU's runtime.
if(USE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(best_scores PRIVATE CUDA::cudart)
  target_compile_definitions(best_scores PRIVATE USE_CUDA)
else()
  find_path(HIP_HEADERS hip/hip_runtime_api.h PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include
            REQUIRED)
  find_library(HIP_RUNTIME amdhip64 PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib REQUIRED)
  target_include_directories(best_scores SYSTEM PRIVATE "${HIP_HEADERS}")
  target_link_libraries(best_scores PRIVATE "${HIP_RUNTIME}")
  target_compile_definitions(best_scores PRIVATE __HIP_PLATFORM_AMD__)
endif()
