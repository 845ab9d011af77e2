foreach(name group_by word_count)
  add_executable(${name} ${name}.cpp)
  waveprim_compile_for_gpu(${name})
endforeach()
