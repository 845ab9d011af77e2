# What `cpack` makes: a .tar.gz that unpacks anywhere, and a .deb.

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_VENDOR waveprim)
set(CPACK_PACKAGE_CONTACT "The waveprim project" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "Warp, block, device-wide and tensor algorithms as C++17 headers, for AMD and NVIDIA GPUs.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_PACKAGE_FILE_NAME "waveprim-${PROJECT_VERSION}")
set(CPACK_SOURCE_GENERATOR OFF)

set(CPACK_DEBIAN_PACKAGE_NAME libwaveprim-dev)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
# Not a dependency: the compiler may be nvcc, or a ROCm that no package manager knows.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "hipcc, python3")
if(WAVEPRIM_BUILD_C)
  string(APPEND CPACK_PACKAGE_FILE_NAME "-${HIP_PLATFORM}-${CMAKE_SYSTEM_PROCESSOR}")
  # It holds all that the package of headers does, for one platform.
  set(CPACK_DEBIAN_PACKAGE_NAME libwaveprim-${HIP_PLATFORM}-dev)
  foreach(relation PROVIDES CONFLICTS REPLACES)
    set(CPACK_DEBIAN_PACKAGE_${relation} libwaveprim-dev)
  endforeach()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libdlpack-dev)
else()
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE all)
endif()

include(CPack)
