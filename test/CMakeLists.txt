include(support/tests.cmake)

waveprim_add_test(operators SOURCES core/operators_test.cpp)
waveprim_add_test(views SOURCES core/views_test.cpp QUICK_WAVE 64)
waveprim_add_test(overlap SOURCES core/overlap_test.cpp QUICK_WAVE 32)
waveprim_add_test(mixed_types SOURCES core/mixed_types_test.cpp QUICK_WAVE 64)
waveprim_add_test(float8 SOURCES core/float8_test.cpp NO_MODES)
waveprim_add_test(padding SOURCES core/padding_test.cpp QUICK_WAVE 64)

# A generated record takes 20 seconds to build, so each program gets others.
waveprim_add_test(layouts SOURCES core/layouts_test.cpp QUICK_WAVE 64)
waveprim_add_test(more_layouts SOURCES core/layouts_test.cpp SLOW)
target_compile_definitions(more_layouts_test PRIVATE LAYOUTS_FIRST=4 LAYOUTS_COUNT=8)
set(first 0)
foreach(place IN LISTS test_places)
  set(program layouts_${place}_test)
  if(NOT TARGET ${program})
    set(program layouts_test)
  endif()
  target_compile_definitions(${program} PRIVATE LAYOUTS_FIRST=${first} LAYOUTS_COUNT=2)
  math(EXPR first "${first} + 2")
endforeach()

waveprim_add_test(warp SOURCES warp/lanes_test.cpp warp/reduce_scan_test.cpp
                               warp/absent_lanes_test.cpp APART)
waveprim_add_test(block SOURCES block/reduce_scan_test.cpp block/shuffle_test.cpp block/tiles_test.cpp
                                block/reuse_test.cpp block/limits_test.cpp APART)
foreach(name tiles sort)
  waveprim_add_test(warp_${name} SOURCES warp/${name}_test.cpp PEER APART)
endforeach()
foreach(name adjacent counting radix merge_sort top_k peer)
  waveprim_add_test(block_${name} SOURCES block/${name}_test.cpp PEER APART)
endforeach()

# Calls that share an engine take different wave sizes, so that the quick run has it on both.
foreach(name reduce scan partition reduce_by_key segmented_reduce batched radix_sort
             narrow_keys segmented_top_k nth_element permutation join group_operations columns)
  waveprim_add_test(${name} SOURCES device/${name}_test.cpp QUICK_WAVE 64)
endforeach()
foreach(name arg_reduce scan_by_key select run_length segmented_scan segmented_bounds adjacent sort
             top_k search_order sets expand parity)
  waveprim_add_test(${name} SOURCES device/${name}_test.cpp QUICK_WAVE 32)
endforeach()
foreach(name transform histogram merge)
  waveprim_add_test(${name} SOURCES device/${name}_test.cpp SLOW_PART QUICK_WAVE 64)
endforeach()
foreach(name find segmented_sort)
  waveprim_add_test(${name} SOURCES device/${name}_test.cpp SLOW_PART QUICK_WAVE 32)
endforeach()

waveprim_add_test(copied_items SOURCES device/copied_items_test.cpp NO_MODES)
waveprim_add_test(thrust SOURCES device/thrust_test.cpp PEER NO_MODES)
waveprim_add_test(reproducible SOURCES device/reproducible_test.cpp)
set(rules rules_test elementwise keyed reductions searches segments selections sorted_sides sorts tensors)
list(TRANSFORM rules REPLACE ".+" "device/rules/\\0.cpp")
# The other rules are the host's, and launch the same kernels again.
waveprim_add_test(rules SOURCES ${rules} QUICK_WAVE 64
                  MODES_FILTER *.ADeviceSideLength*:*.TakesTheWide*)
waveprim_add_test(soak SOURCES device/soak_test.cpp APART)
waveprim_add_test(peer SOURCES device/peer_test.cpp LIBRARIES comparison_core cases_headline NO_MODES)
set(hipcub cases_hipcub)
set(sorts cases_sort cases_merge cases_segmented_sort cases_top_k cases_axis_top_k)
set(cases ${all_cases})
list(REMOVE_ITEM cases cases_headline ${hipcub} ${sorts})
foreach(name cases sorts hipcub)
  waveprim_add_test(peer_${name} SOURCES device/peer_test.cpp SLOW SLOW_PART OPTIMISED_HOST
                    LIBRARIES comparison_core ${${name}})
endforeach()
waveprim_add_test(counts SOURCES device/counts_test.cpp SIMULATOR_ONLY SLOW SLOW_PART OPTIMISED_HOST
                  LIBRARIES comparison_core ${all_our_cases})
waveprim_add_test(large SOURCES device/large_test.cpp SLOW OPTIMISED_HOST)
waveprim_add_test(huge SOURCES device/huge_test.cpp SLOW OPTIMISED_HOST)

add_subdirectory(runtime)
add_subdirectory(tensor)
add_subdirectory(hipify)
add_subdirectory(manual)
add_subdirectory(project)

if(HIP_PLATFORM STREQUAL "amd")
  # The lane moves that an AMD GPU newer than the library would get.
  waveprim_add_test(portable_warp SOURCES warp/lanes_test.cpp warp/reduce_scan_test.cpp)
  target_compile_definitions(portable_warp_test PRIVATE WAVEPRIM_PORTABLE_LANES)
endif()

add_subdirectory(../simulator/tests "${PROJECT_BINARY_DIR}/simulator/tests")
