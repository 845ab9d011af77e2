# Without the C library the package holds only headers, so it serves any processor and either GPU
# platform.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_directory "${CMAKE_INSTALL_DATADIR}/cmake/waveprim")
# Away from the include folder, where its headers would hide a real HIP, hipCUB or CUB.
set(hipify_directory "${CMAKE_INSTALL_DATADIR}/waveprim/hipify")

install(TARGETS waveprim EXPORT waveprim-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT waveprim-targets NAMESPACE waveprim:: DESTINATION "${package_directory}")
install(DIRECTORY library/include/waveprim DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}"
        FILES_MATCHING PATTERN "*.hpp")
install(DIRECTORY hipify/ DESTINATION "${hipify_directory}" USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)
# A relative link, so that the prefix can move.
file(RELATIVE_PATH command "/${CMAKE_INSTALL_BINDIR}" "/${hipify_directory}/waveprim-hipify")
file(CREATE_LINK "${command}" "${PROJECT_BINARY_DIR}/waveprim-hipify" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/waveprim-hipify" DESTINATION "${CMAKE_INSTALL_BINDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")

set(any_processor ARCH_INDEPENDENT)
if(WAVEPRIM_BUILD_C)
  set(any_processor)
  install(TARGETS waveprim_c EXPORT waveprim-c-targets
          INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT waveprim-c-targets NAMESPACE waveprim:: DESTINATION "${package_directory}")
  install(FILES library/include/waveprim/waveprim.h
          DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/waveprim")
  # Relative to the file itself, so that the prefix can move.
  file(RELATIVE_PATH include_from_library "${CMAKE_INSTALL_FULL_LIBDIR}"
       "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  if(NOT WAVEPRIM_DLPACK_INCLUDE_DIR MATCHES "^/usr(/local)?/include/?$")
    set(dlpack_option " -I${WAVEPRIM_DLPACK_INCLUDE_DIR}")
  endif()
  configure_file(cmake/waveprim.pc.in waveprim.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/waveprim.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()

configure_package_config_file(
  cmake/waveprim-config.cmake.in waveprim-config.cmake
  INSTALL_DESTINATION "${package_directory}"
  PATH_VARS hipify_directory)
# A program written for one release works with every later one.
write_basic_package_version_file(waveprim-config-version.cmake COMPATIBILITY AnyNewerVersion
                                 ${any_processor})
install(FILES "${PROJECT_BINARY_DIR}/waveprim-config.cmake"
              "${PROJECT_BINARY_DIR}/waveprim-config-version.cmake" cmake/waveprim-platform.cmake
              cmake/waveprim-hipify.cmake cmake/waveprim-mpi.cmake
        DESTINATION "${package_directory}")
