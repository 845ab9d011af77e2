# How the project's own examples, benchmarks and tests are compiled. None of it reaches a consumer.

set(CMAKE_CXX_STANDARD 17 CACHE STRING "C++ standard")
set(CMAKE_CUDA_STANDARD ${CMAKE_CXX_STANDARD})
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(WAVEPRIM_TEST_ON "auto" CACHE STRING "Where programs run: gpu, wavesim or auto")
set(test_device "${WAVEPRIM_TEST_ON}")
if(test_device STREQUAL "auto")
  set(driver /dev/kfd)
  if(HIP_PLATFORM STREQUAL "nvidia")
    set(driver /dev/nvidiactl)
  endif()
  set(test_device wavesim)
  if(EXISTS ${driver})
    set(test_device gpu)
  endif()
endif()

find_program(WAVEPRIM_CCACHE ccache)
if(WAVEPRIM_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Depend mode spares a preprocessor run per GPU, and the base folder lets checkouts share results.
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env CCACHE_DEPEND=1
                                  "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${WAVEPRIM_CCACHE}")
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

if(HIP_PLATFORM STREQUAL "nvidia" AND test_device STREQUAL "wavesim")
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  set(with_ptx "${PROJECT_SOURCE_DIR}/scripts/with-ptx")
  if(CMAKE_CUDA_COMPILER_LAUNCHER MATCHES "ccache$")
    # As ccache's prefix, it runs only on a miss, and the cached object has its PTX.
    set(embedding "${PROJECT_SOURCE_DIR}/test/simulator/include/wavesim/embed_ptx.h")
    list(PREPEND CMAKE_CUDA_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "CCACHE_PREFIX=${with_ptx}"
         "CCACHE_EXTRAFILES=${embedding}")
  else()
    set(CMAKE_CUDA_COMPILER_LAUNCHER "${with_ptx}")
  endif()
endif()

# rocPRIM on AMD. On NVIDIA the peer is CUB, which comes with nvcc.
add_library(waveprim_peer INTERFACE)
if(HIP_PLATFORM STREQUAL "amd" AND (WAVEPRIM_BUILD_TESTS OR WAVEPRIM_BUILD_BENCHMARKS))
  find_package(rocprim REQUIRED CONFIG PATHS "$ENV{ROCM_PATH}" /opt/rocm)
  target_link_libraries(waveprim_peer INTERFACE roc::rocprim)
  # rocPRIM 6.4 deprecates the type behind its own collectives' `storage_type`.
  target_compile_options(waveprim_peer INTERFACE -Wno-deprecated-declarations)
endif()

# Compiles a target's sources as GPU code that uses waveprim, with warnings as errors.
function(waveprim_compile_for_gpu target)
  target_link_libraries(${target} PRIVATE waveprim::waveprim)
  if(HIP_PLATFORM STREQUAL "nvidia")
    get_target_property(sources ${target} SOURCES)
    set_source_files_properties(${sources} PROPERTIES LANGUAGE CUDA)
    target_compile_options(${target} PRIVATE --Werror=all-warnings -Xcompiler=-Wall,-Wextra)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Werror)
  endif()
endfunction()

# What tests and benchmarks share: test/support and the simulator's controls.
add_library(waveprim_support INTERFACE)
target_include_directories(waveprim_support INTERFACE "${PROJECT_SOURCE_DIR}/test"
                                                      "${PROJECT_SOURCE_DIR}/test/simulator/include")
target_link_libraries(waveprim_support INTERFACE ${CMAKE_DL_LIBS})
