# The relocatable installed tree, and the Debian package.

# `pip install` takes only the library and its modules, beside the Python package.
if(SKBUILD)
  install(PROGRAMS $<TARGET_FILE:baton_library> DESTINATION baton RENAME libbaton.so)
  return()
endif()

include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/baton)
install(TARGETS baton_library EXPORT baton)
install(DIRECTORY src/baton DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT baton NAMESPACE baton:: FILE baton-config.cmake DESTINATION ${config_folder})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/baton-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/baton-config-version.cmake DESTINATION ${config_folder})
file(RELATIVE_PATH prefix_from_pc /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(cmake/baton.pc.in baton.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/baton.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
if(NOT BATON_PROGRAM)
  return()
endif()

install(TARGETS baton)
install(TARGETS baton_media EXPORT baton)
install(TARGETS baton_preload DESTINATION ${BATON_MODULE_FOLDER})
install(FILES cmake/completion.bash RENAME baton
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "baton maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/package.cmake
     CONTENT "set(SHLIBDEPS_EXECUTABLE \"${PROJECT_SOURCE_DIR}/cmake/shlibdeps.sh\")\n")
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/generated/package.cmake)
# Drivers are loaded at run time, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgl1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1, pocl-opencl-icd | opencl-icd, libvulkan1, libgl1-mesa-dri")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/generated/triggers)
include(CPack)
