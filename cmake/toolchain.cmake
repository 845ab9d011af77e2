# Defaults for a top-level build. They are set before project(), which tries the compilers.

set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")

if(HIP_PLATFORM STREQUAL "nvidia")
  if(NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "NVIDIA GPUs to compile for")
  endif()
  # The project's programs use CMake's CUDA language, whose link options hipcc refuses. So a hipcc
  # that is named as the compiler only chooses the nvcc and HIP's headers.
  set(named_compiler "${CMAKE_CXX_COMPILER}")
  if(NOT named_compiler)
    set(named_compiler "$ENV{CXX}")
  endif()
  if(named_compiler MATCHES "hipcc$")
    find_program(WAVEPRIM_HIPCC "${named_compiler}" REQUIRED)
    find_program(WAVEPRIM_HOST_COMPILER c++ g++ REQUIRED)
    set(CMAKE_CXX_COMPILER "${WAVEPRIM_HOST_COMPILER}" CACHE FILEPATH "C++ compiler" FORCE)
    set(cuda_of_hipcc $ENV{CUDA_PATH} /usr/local/cuda)
    message(STATUS "waveprim: building with the nvcc behind ${WAVEPRIM_HIPCC}")
  endif()
  if(NOT DEFINED ENV{CUDACXX})
    find_program(CMAKE_CUDA_COMPILER nvcc HINTS ${cuda_of_hipcc} PATHS /usr/local/cuda
                 PATH_SUFFIXES bin REQUIRED)
  endif()
  return()
endif()

set(AMDGPU_TARGETS "gfx90a;gfx1030" CACHE STRING "AMD GPUs to compile for")
# HIP's package caches a copy, with which a folder would go on compiling for its first GPUs.
if(DEFINED WAVEPRIM_LAST_TARGETS AND NOT WAVEPRIM_LAST_TARGETS STREQUAL AMDGPU_TARGETS)
  unset(GPU_TARGETS CACHE)
  unset(GPU_BUILD_TARGETS CACHE)
endif()
set(WAVEPRIM_LAST_TARGETS "${AMDGPU_TARGETS}" CACHE INTERNAL "")

if(NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER hipcc PATHS "$ENV{ROCM_PATH}/bin" /opt/rocm/bin REQUIRED)
endif()

# Where a command names no target, hipcc probes for a GPU, which is slow and noisy without one.
list(GET AMDGPU_TARGETS 0 first_target)
set(ENV{HCC_AMDGPU_TARGET} "${first_target}")
