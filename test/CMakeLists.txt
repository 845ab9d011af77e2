include(support/tests.cmake)

if(HIP_PLATFORM STREQUAL "amd")
  add_subdirectory(simulator/tests)
endif()
