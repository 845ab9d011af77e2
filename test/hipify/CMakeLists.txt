set(collectives block_move block_scan block_sort warp utility)
set(device device_elementwise device_reduce device_scan device_sort)
list(TRANSFORM collectives APPEND _test.cpp)
list(TRANSFORM device APPEND _test.cpp)

waveprim_add_test(hipcub_collectives SOURCES ${collectives} LIBRARIES waveprim::hipcub APART)
waveprim_add_test(hipcub_device SOURCES ${device} LIBRARIES waveprim::hipcub SLOW)

if(HIP_PLATFORM STREQUAL "amd")
  # The facade has the interface of this release, part of which hipCUB 4 has dropped.
  find_package(hipcub 3.4 QUIET CONFIG PATHS "$ENV{ROCM_PATH}" /opt/rocm)
endif()
if(hipcub_FOUND)
  waveprim_add_test(real_hipcub SOURCES ${collectives} ${device} LIBRARIES hip::hipcub PEER SLOW)
endif()
