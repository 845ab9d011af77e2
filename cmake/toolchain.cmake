# Defaults for a top-level build. They are set before project(), which tries the compilers.

set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")

if(HIP_PLATFORM STREQUAL "nvidia")
  if(NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "NVIDIA GPUs to compile for")
  endif()
  if(NOT DEFINED ENV{CUDACXX})
    find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin REQUIRED)
  endif()
  return()
endif()

set(AMDGPU_TARGETS "gfx90a;gfx1030" CACHE STRING "AMD GPUs to compile for")
if(NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER hipcc PATHS "$ENV{ROCM_PATH}/bin" /opt/rocm/bin REQUIRED)
endif()

# Where a command names no target, hipcc probes for a GPU, which is slow and noisy without one.
list(GET AMDGPU_TARGETS 0 first_target)
set(ENV{HCC_AMDGPU_TARGET} "${first_target}")
