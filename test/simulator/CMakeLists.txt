# wavesim: a stand-in for the HIP runtime that interprets the machine code in hipcc programs.
# A project of its own, for a plain host compiler. scripts/wavesim builds it on demand.
cmake_minimum_required(VERSION 3.21)
project(wavesim CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(WAVESIM_CCACHE ccache)
if(WAVESIM_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${WAVESIM_CCACHE})
endif()

set(rocm_prefixes $ENV{ROCM_PATH} /opt/rocm)
find_path(WAVESIM_HIP_INCLUDE hip/hip_runtime_api.h PATHS ${rocm_prefixes} PATH_SUFFIXES include
  REQUIRED)
find_library(WAVESIM_HIP_RUNTIME libamdhip64.so.5 PATHS ${rocm_prefixes} PATH_SUFFIXES lib REQUIRED)
# The decoder reads the disassembler's text, which changes between LLVM versions.
find_path(WAVESIM_LLVM_INCLUDE llvm-c/Disassembler.h HINTS /usr/lib/llvm-15/include REQUIRED)
find_library(WAVESIM_LLVM LLVM-15 HINTS /usr/lib/llvm-15/lib REQUIRED)
find_path(WAVESIM_MSGPACK_INCLUDE msgpack.hpp REQUIRED)

# No contraction: a multiply and an add must round twice where the GPU's do.
add_compile_options(-O2 -Wall -Wextra -ffp-contract=off -fno-math-errno
  -fno-trapping-math -fno-strict-aliasing -fno-semantic-interposition)
if(EXISTS /proc/cpuinfo)
  file(STRINGS /proc/cpuinfo cpu_flags REGEX "^flags.* avx2 .*bmi2" LIMIT_COUNT 1)
  if(cpu_flags)
    add_compile_options(-march=x86-64-v3)
  endif()
endif()

file(GLOB engine_sources CONFIGURE_DEPENDS amdgpu/*.cpp core/*.cpp)
add_library(wavesim_engine OBJECT ${engine_sources})
target_include_directories(wavesim_engine PUBLIC . include)
target_include_directories(wavesim_engine SYSTEM PRIVATE
  ${WAVESIM_LLVM_INCLUDE} ${WAVESIM_MSGPACK_INCLUDE})
target_compile_definitions(wavesim_engine PRIVATE MSGPACK_NO_BOOST)
# These have hot loops of unknown length, which -O2 does not vectorise.
set_source_files_properties(amdgpu/access.cpp amdgpu/dispatch.cpp amdgpu/lds_opcodes.cpp
  amdgpu/memory_opcodes.cpp core/counters.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(wavesim_engine PUBLIC ${WAVESIM_LLVM})

include(hip/exports.cmake)
set(version_script ${PROJECT_BINARY_DIR}/exports.map)
set(stand_ins ${PROJECT_BINARY_DIR}/unknown_entry_points.cpp)
wavesim_write_exports(${WAVESIM_HIP_RUNTIME} ${version_script} ${stand_ins})

file(GLOB hip_sources CONFIGURE_DEPENDS hip/*.cpp)
add_library(amdhip64 SHARED ${hip_sources} ${stand_ins})
set_target_properties(amdhip64 PROPERTIES SOVERSION 5 LINK_DEPENDS ${version_script})
target_include_directories(amdhip64 SYSTEM PRIVATE ${WAVESIM_HIP_INCLUDE})
target_compile_definitions(amdhip64 PRIVATE __HIP_PLATFORM_AMD__)
# The entry points do little work, and build much faster unoptimised.
target_compile_options(amdhip64 PRIVATE -O0)
target_link_libraries(amdhip64 PRIVATE wavesim_engine)
# The exit handler must outlive a dlclose of the last library that uses HIP.
target_link_options(amdhip64 PRIVATE
  LINKER:--version-script=${version_script} LINKER:--no-undefined LINKER:-z,nodelete)

add_executable(check_opcodes tools/check_opcodes.cpp)
target_link_libraries(check_opcodes PRIVATE wavesim_engine)
