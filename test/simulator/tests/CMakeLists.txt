if(HIP_PLATFORM STREQUAL "nvidia")
  waveprim_add_test(wavesim_opcodes SOURCES ptx/float_test.cpp ptx/integer_test.cpp SIMULATOR_ONLY)
  waveprim_add_test(wavesim_runtime SOURCES ptx/lanes_test.cpp ptx/runtime_test.cpp
    ptx/other_file.cpp SIMULATOR_ONLY)
  waveprim_add_test(wavesim_cub SOURCES ptx/cub_test.cpp SIMULATOR_ONLY APART)
  return()
endif()

waveprim_add_test(wavesim_opcodes SOURCES float_test.cpp integer_test.cpp lanes_test.cpp
  memory_test.cpp SIMULATOR_ONLY)
waveprim_add_test(wavesim_runtime SOURCES faults_test.cpp runtime_test.cpp SIMULATOR_ONLY)
waveprim_add_test(wavesim_rocprim SOURCES rocprim_test.cpp PEER SIMULATOR_ONLY)
