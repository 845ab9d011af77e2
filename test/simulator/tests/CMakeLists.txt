waveprim_add_test(wavesim_opcodes SOURCES float_test.cpp integer_test.cpp lanes_test.cpp
  memory_test.cpp SIMULATOR_ONLY)
waveprim_add_test(wavesim_runtime SOURCES faults_test.cpp runtime_test.cpp SIMULATOR_ONLY)
waveprim_add_test(wavesim_rocprim SOURCES rocprim_test.cpp PEER SIMULATOR_ONLY)
