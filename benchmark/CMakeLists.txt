find_package(benchmark REQUIRED CONFIG)

# Object libraries, because a case adds itself from a static object that nothing refers to.
function(add_comparison_part name)
  add_library(${name} OBJECT ${ARGN})
  waveprim_compile_for_gpu(${name})
  target_include_directories(${name} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${name} PUBLIC waveprim_support waveprim_peer)
endfunction()

add_comparison_part(comparison_core case.cpp costs.cpp recorded.cpp)
set_source_files_properties(recorded.cpp PROPERTIES COMPILE_DEFINITIONS
                            "WAVEPRIM_RECORDED_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}/recorded\"")
set(cases cases/reduce.cpp cases/scan.cpp cases/select.cpp cases/partition.cpp cases/run_length.cpp
          cases/by_key.cpp cases/segmented.cpp cases/batched.cpp cases/transform.cpp cases/find.cpp
          cases/histogram.cpp cases/axis_reduce.cpp cases/axis_scan.cpp cases/tensor_elementwise.cpp)
set(sorts cases/sort.cpp cases/merge.cpp cases/segmented_sort.cpp cases/top_k.cpp
          cases/axis_top_k.cpp)
add_comparison_part(comparison_headline cases/headline.cpp)
add_comparison_part(comparison_cases ${cases})
add_comparison_part(comparison_sorts ${sorts})
add_comparison_part(comparison_ours cases/headline.cpp ${cases} ${sorts})
target_compile_definitions(comparison_ours PRIVATE WAVEPRIM_WITHOUT_PEER)
# Here the functors that only the peer calls are unused, and nvcc ignores [[maybe_unused]] on them.
target_compile_options(comparison_ours PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--diag-suppress=177>)
add_comparison_part(comparison_hipcub cases/hipcub.cpp)
target_link_libraries(comparison_hipcub PRIVATE waveprim::hipcub)
add_comparison_part(comparison_reports report.cpp report_counts.cpp report_times.cpp)
target_link_libraries(comparison_reports PUBLIC benchmark::benchmark)
add_comparison_part(comparison_main main.cpp)

function(add_comparison name)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE comparison_main comparison_reports comparison_core
                                        comparison_headline ${ARGN})
endfunction()

add_comparison(compare comparison_cases comparison_sorts comparison_hipcub)
add_comparison(compare_headline)

# These take minutes to compile, so they are built only for what needs them.
set_target_properties(compare comparison_cases comparison_sorts comparison_ours comparison_hipcub
                      PROPERTIES EXCLUDE_FROM_ALL ON)

foreach(algorithm reduce scan select radix_sort)
  foreach(bytes 1 2 4 8)
    set(name sweep_${algorithm}_${bytes})
    math(EXPR bits "8 * ${bytes}")
    add_executable(${name} EXCLUDE_FROM_ALL sweep.cpp)
    waveprim_compile_for_gpu(${name})
    target_compile_definitions(${name} PRIVATE SWEEP_ALGORITHM=${algorithm} SWEEP_ITEM=uint${bits}_t)
    target_link_libraries(${name} PRIVATE comparison_reports comparison_core)
  endforeach()
endforeach()
