find_package(benchmark REQUIRED CONFIG)

# Object libraries, because a case adds itself from a static object that nothing refers to.
function(add_comparison_part name)
  add_library(${name} OBJECT ${ARGN})
  waveprim_compile_for_gpu(${name})
  target_include_directories(${name} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${name} PUBLIC waveprim_support waveprim_peer)
endfunction()

add_comparison_part(comparison_core case.cpp costs.cpp cases/headline.cpp)
add_comparison_part(comparison_cases cases/reduce.cpp cases/scan.cpp cases/select.cpp
                    cases/sort.cpp cases/merge.cpp cases/segmented_sort.cpp cases/top_k.cpp)
add_comparison_part(comparison_main main.cpp report_counts.cpp report_times.cpp)
target_link_libraries(comparison_main PUBLIC benchmark::benchmark)

add_executable(compare)
target_link_libraries(compare PRIVATE comparison_main comparison_core comparison_cases)

add_executable(compare_headline)
target_link_libraries(compare_headline PRIVATE comparison_main comparison_core)
