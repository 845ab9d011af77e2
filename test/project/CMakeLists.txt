# Tests of the project as a whole. Most are scripts, with a target for what it needs built.

list(JOIN test_places "," places)
if(HIP_PLATFORM STREQUAL "amd")
  set(compiler "${CMAKE_CXX_COMPILER}")
  list(JOIN AMDGPU_TARGETS "," targets)
else()
  set(compiler "${CMAKE_CUDA_COMPILER}")
  list(JOIN CMAKE_CUDA_ARCHITECTURES "," targets)
endif()

function(add_script_test name)
  add_custom_target(${name}_test DEPENDS ${ARGN})
  add_test(NAME ${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh")
  set_tests_properties(
    ${name} PROPERTIES ENVIRONMENT
    "BINARIES=${PROJECT_BINARY_DIR};HIP_PLATFORM=${HIP_PLATFORM};COMPILER=${compiler};TARGETS=${targets};PLACES=${places}")
endfunction()

foreach(example group_by sampler)
  add_custom_target(${example}_test DEPENDS ${example})
  foreach(place IN LISTS test_places)
    waveprim_runner(runner ${place})
    add_test(NAME ${example}.${place} COMMAND ${runner} $<TARGET_FILE:${example}>)
  endforeach()
endforeach()

if(HIP_PLATFORM STREQUAL "nvidia")
  add_executable(mixed_test mixed.cpp)
  waveprim_compile_for_gpu(mixed_test)
  foreach(place IN LISTS test_places)
    waveprim_runner(runner ${place})
    add_test(NAME mixed.${place} COMMAND ${runner} $<TARGET_FILE:mixed_test>)
  endforeach()

  add_script_test(hipcc)
  set_tests_properties(hipcc PROPERTIES SKIP_RETURN_CODE 77)
endif()

add_script_test(layers)
add_script_test(package)
add_script_test(refused)
add_script_test(word_count word_count)
if(test_device STREQUAL "wavesim")
  add_script_test(commands compare_no_sorts)
  add_script_test(targets)
  set_tests_properties(targets PROPERTIES COST 100) # The longest, so it starts first.
endif()
if(test_device STREQUAL "wavesim" AND HIP_PLATFORM STREQUAL "amd")
  add_script_test(kernels)
  add_script_test(missing_barrier)
  add_script_test(shared_libraries)
endif()
