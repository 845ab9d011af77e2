# Chooses between AMD and NVIDIA, for waveprim's own build and for its installed package.

macro(waveprim_default_platform)
  if(NOT HIP_PLATFORM)
    if("$ENV{HIP_PLATFORM}" STREQUAL "")
      set(HIP_PLATFORM amd CACHE STRING "amd or nvidia")
    else()
      set(HIP_PLATFORM "$ENV{HIP_PLATFORM}" CACHE STRING "amd or nvidia")
    endif()
  endif()
  if(NOT HIP_PLATFORM MATCHES "^(amd|nvidia)$")
    message(FATAL_ERROR "waveprim: HIP_PLATFORM must be amd or nvidia, not '${HIP_PLATFORM}'")
  endif()
endmacro()

# Sets `result` to whether the C++ compiler is nvcc in disguise. CMake takes such a hipcc for the
# host compiler that is behind it.
function(waveprim_cxx_is_nvcc result)
  if(CMAKE_CXX_COMPILER_LOADED)
    include(CheckSourceCompiles)
    set(CMAKE_REQUIRED_QUIET ON)
    check_source_compiles(CXX "int main() { return __CUDACC_VER_MAJOR__; }" WAVEPRIM_CXX_IS_NVCC)
  endif()
  if(CMAKE_CXX_COMPILER MATCHES "hipcc$" AND NOT WAVEPRIM_CXX_IS_NVCC
     AND NOT CMAKE_CUDA_COMPILER_LOADED)
    message(FATAL_ERROR "waveprim: hipcc does not compile with nvcc. Export HIP_PLATFORM=nvidia, "
                        "set CMAKE_CXX_EXTENSIONS to OFF, and configure a fresh build folder.")
  endif()
  set(${result} "${WAVEPRIM_CXX_IS_NVCC}" PARENT_SCOPE)
endfunction()

# Sets `result` to the folder of HIP's own NVIDIA headers, or to nothing. They pair with few CUDA
# versions, so they are tried in `language` and not assumed.
function(waveprim_find_nvidia_headers result language)
  set(hints $ENV{HIP_PATH})
  set(hipcc "${WAVEPRIM_HIPCC}")
  if(CMAKE_CXX_COMPILER MATCHES "hipcc$")
    set(hipcc "${CMAKE_CXX_COMPILER}")
  endif()
  if(hipcc)
    file(REAL_PATH "${hipcc}" hipcc)
    get_filename_component(prefix "${hipcc}/../.." ABSOLUTE)
    list(APPEND hints "${prefix}")
  endif()
  find_path(WAVEPRIM_HIP_INCLUDE_DIR hip/nvidia_detail/nvidia_hip_runtime.h
            HINTS ${hints} $ENV{ROCM_PATH} PATHS /opt/rocm PATH_SUFFIXES include)
  # An answer for each folder, so that naming another one asks anew.
  string(MAKE_C_IDENTIFIER "WAVEPRIM_HIP_FITS_${WAVEPRIM_HIP_INCLUDE_DIR}" fits)
  if(WAVEPRIM_HIP_INCLUDE_DIR AND CMAKE_${language}_COMPILER_LOADED)
    include(CheckSourceCompiles)
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_REQUIRED_DEFINITIONS -D__HIP_PLATFORM_NVIDIA__)
    # As the target will, so that warnings about the headers themselves do not count.
    if(NOT WAVEPRIM_HIP_INCLUDE_DIR STREQUAL "/usr/include")
      list(APPEND CMAKE_REQUIRED_DEFINITIONS -isystem "${WAVEPRIM_HIP_INCLUDE_DIR}")
    endif()
    check_source_compiles(${language} "#include <hip/hip_runtime.h>\nint main() {}" ${fits})
  endif()
  set(${result} "" PARENT_SCOPE)
  if(${fits})
    set(${result} "${WAVEPRIM_HIP_INCLUDE_DIR}" PARENT_SCOPE)
  endif()
endfunction()

function(waveprim_set_up_nvidia target mapping_directory)
  waveprim_cxx_is_nvcc(through_hipcc)
  set(language CUDA)
  set(is_gpu_source "$<COMPILE_LANGUAGE:CUDA>")
  if(through_hipcc)
    set(language CXX)
    set(is_gpu_source "$<COMPILE_LANGUAGE:CUDA,CXX>")
  endif()
  target_compile_definitions(${target} INTERFACE __HIP_PLATFORM_NVIDIA__)
  target_compile_options(${target} INTERFACE "$<${is_gpu_source}:--extended-lambda>")
  if(CMAKE_CUDA_COMPILER_LOADED)
    target_compile_features(${target} INTERFACE cuda_std_17)
  endif()

  waveprim_find_nvidia_headers(headers ${language})
  if(headers)
    message(STATUS "waveprim: NVIDIA, with HIP's headers from ${headers}")
    target_include_directories(${target} INTERFACE "${headers}")
    return()
  endif()
  message(STATUS "waveprim: NVIDIA, with its own HIP mapping: no installed HIP fits this CUDA")
  if(through_hipcc)
    # An imported folder would be a system one, and so come after the one that hipcc adds.
    target_compile_options(${target} INTERFACE "-I${mapping_directory}")
  else()
    target_include_directories(${target} INTERFACE "${mapping_directory}")
  endif()
endfunction()

# From RDNA 3 on, clang 21 to 23 may take the lower half of a register where the upper is meant,
# unless they keep 16-bit values in whole registers, as they do for all other GPUs anyway.
function(waveprim_guard_register_halves target language)
  if(CMAKE_${language}_COMPILER_VERSION MATCHES "^2[1-3]\\.")
    # -Xarch passes on no -Xclang, and ccache silently drops an -Xarch that names one GPU.
    set(option "SHELL:-Xarch_device -Wp$<COMMA>-target-feature$<COMMA>-real-true16")
    # The simulator's own test of those instructions opts out.
    set(option "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:_WAVEPRIM_ASSEMBLES_HALVES>>>:${option}>")
    target_compile_options(${target} INTERFACE
                           "$<$<COMPILE_LANGUAGE:${language}>:${option};-DWAVEPRIM_WHOLE_REGISTERS>")
  endif()
endfunction()

# Makes `target`, which carries what a source file needs in order to include waveprim.
function(waveprim_add_platform target mapping_directory)
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  if(HIP_PLATFORM STREQUAL "nvidia")
    waveprim_set_up_nvidia(${target} "${mapping_directory}")
  elseif(CMAKE_HIP_COMPILER_LOADED)
    # CMake's HIP language brings the runtime and the targets itself.
    target_compile_features(${target} INTERFACE hip_std_17)
    waveprim_guard_register_halves(${target} HIP)
  else()
    if(NOT TARGET hip::device)
      find_package(hip REQUIRED CONFIG PATHS "$ENV{ROCM_PATH}" /opt/rocm)
    endif()
    target_link_libraries(${target} INTERFACE hip::device)
    waveprim_guard_register_halves(${target} CXX)
  endif()
endfunction()
