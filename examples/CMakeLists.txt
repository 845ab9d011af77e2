foreach(name group_by sampler word_count)
  add_executable(${name} ${name}.cpp)
  waveprim_compile_for_gpu(${name})
endforeach()
