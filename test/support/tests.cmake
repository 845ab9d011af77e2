# Registers tests: once for a real GPU, or once for each simulated one.

find_package(GTest REQUIRED CONFIG)

if(test_device STREQUAL "gpu")
  set(test_places gpu)
elseif(HIP_PLATFORM STREQUAL "nvidia")
  set(test_places sm_90)
else()
  set(test_places ${AMDGPU_TARGETS})
endif()

# The command prefix that runs a program on `place`.
function(waveprim_runner result place)
  if(place STREQUAL "gpu")
    set(${result} env PARENT_SCOPE)
  else()
    set(${result} "${PROJECT_SOURCE_DIR}/scripts/wavesim" --arch ${place} PARENT_SCOPE)
  endif()
endfunction()

# What the simulator's quick run neither runs nor builds.
add_custom_target(slow_tests)

# waveprim_add_test(NAME SOURCES FILE... [LIBRARIES TARGET...] [PEER] [SIMULATOR_ONLY] [SLOW]
#                   [SLOW_PART] [APART] [NO_MODES | MODES_FILTER PATTERN])
# Builds the target NAME_test, and adds a test NAME.PLACE for each place. SLOW labels those that
# take minutes to build or simulate. With SLOW_PART only the suites named Slow* do, as NAME_slow.PLACE.
# APART adds NAME.sm_90.apart, where the lanes of a warp run one by one. Unless a test is slow or
# says NO_MODES, NAME.PLACE.modes runs it at small sizes under the simulator's bug-finding modes:
# all of it, or the cases that GoogleTest's PATTERN chooses.
function(waveprim_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "PEER;SIMULATOR_ONLY;SLOW;SLOW_PART;APART;NO_MODES"
                        "MODES_FILTER" "SOURCES;LIBRARIES")
  if(test_SIMULATOR_ONLY AND test_device STREQUAL "gpu")
    return()
  endif()
  add_executable(${name}_test ${test_SOURCES})
  waveprim_compile_for_gpu(${name}_test)
  if(test_SLOW AND test_device STREQUAL "wavesim")
    set_target_properties(${name}_test PROPERTIES EXCLUDE_FROM_ALL ON)
    add_dependencies(slow_tests ${name}_test)
  elseif(HIP_PLATFORM STREQUAL "amd" AND test_device STREQUAL "wavesim"
         AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    # Optimising a test's host code takes a fifth of its build, and the simulator does most of its
    # run. Under the sanitizers it is the other way round.
    target_compile_options(${name}_test PRIVATE "SHELL:-Xarch_host -O0")
  endif()
  target_link_libraries(${name}_test PRIVATE waveprim_support GTest::gtest_main ${test_LIBRARIES}
                                             $<$<BOOL:${test_PEER}>:waveprim_peer>)
  foreach(place IN LISTS test_places)
    waveprim_runner(runner ${place})
    set(command ${runner} $<TARGET_FILE:${name}_test> --gtest_brief=1)
    if(test_SLOW_PART AND NOT place STREQUAL "gpu")
      add_test(NAME ${name}_slow.${place} COMMAND ${command} --gtest_filter=Slow*)
      set_tests_properties(${name}_slow.${place} PROPERTIES LABELS slow)
      list(APPEND command --gtest_filter=-Slow*)
    endif()
    add_test(NAME ${name}.${place} COMMAND ${command})
    if(NOT (test_SLOW OR test_NO_MODES OR place STREQUAL "gpu"))
      set(modes --check-races --weak-memory --hostile)
      list(TRANSFORM command REPLACE "^--arch$" "${modes};--arch" OUTPUT_VARIABLE with_modes)
      if(test_MODES_FILTER)
        list(APPEND with_modes --gtest_filter=${test_MODES_FILTER})
      endif()
      add_test(NAME ${name}.${place}.modes COMMAND ${with_modes})
      set_tests_properties(${name}.${place}.modes PROPERTIES LABELS modes
                           ENVIRONMENT WAVEPRIM_TEST_SMALL=1)
    endif()
    if(test_APART AND place STREQUAL "sm_90")
      list(TRANSFORM command REPLACE "^--arch$" "--lanes-apart;--arch")
      add_test(NAME ${name}.${place}.apart COMMAND ${command})
    endif()
    if(test_SLOW AND NOT place STREQUAL "gpu")
      set_tests_properties(${name}.${place} PROPERTIES LABELS slow)
    endif()
  endforeach()
  if(test_SLOW_PART)
    add_custom_target(${name}_slow_test DEPENDS ${name}_test)
  endif()
endfunction()
