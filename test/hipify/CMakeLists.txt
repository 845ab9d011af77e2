set(collectives block_move block_scan block_sort warp utility)
set(parts grid parts)
set(device device_elementwise device_reduce device_scan device_sort loose_types)
list(TRANSFORM collectives APPEND _test.cpp)
list(TRANSFORM parts APPEND _test.cpp)
list(TRANSFORM device APPEND _test.cpp)

waveprim_add_test(hipcub_collectives SOURCES ${collectives} LIBRARIES waveprim::hipcub APART)
waveprim_add_test(hipcub_parts SOURCES ${parts} LIBRARIES waveprim::hipcub APART
                  MODES_FILTER -GridBarrier*) # A hostile schedule runs one block at a time.
waveprim_add_test(hipcub_device SOURCES ${device} LIBRARIES waveprim::hipcub SLOW)

if(HIP_PLATFORM STREQUAL "amd")
  find_package(hipcub 4.2 QUIET CONFIG PATHS "$ENV{ROCM_PATH}" /opt/rocm)
endif()
if(hipcub_FOUND)
  waveprim_add_test(real_hipcub SOURCES ${collectives} ${parts} ${device} LIBRARIES hip::hipcub
                    PEER SLOW OPTIONS -Wno-deprecated-declarations)
endif()
