# The installation, the CMake package and the archives. Everything is found by relative paths, so all of it can move.

install(TARGETS VkLayer_clasp_validation VkLayer_clasp_simulator vkclasp_listener vkclasp_frames
  LIBRARY DESTINATION "${CLASP_LAYER_DIR}")
install(DIRECTORY "${PROJECT_BINARY_DIR}/${CLASP_HELPER_DIR}/" DESTINATION "${CLASP_HELPER_DIR}")
install(DIRECTORY "${PROJECT_BINARY_DIR}/${CLASP_EXPLICIT_DIR}/" DESTINATION "${CLASP_EXPLICIT_DIR}")
if(CLASP_INSTALL_IMPLICIT)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/${CLASP_IMPLICIT_DIR}/" DESTINATION "${CLASP_IMPLICIT_DIR}")
endif()
install(TARGETS vkclasp EXPORT ClaspTargets)
install(FILES README.md CHANGELOG.md "${CLASP_NOTICES}" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/clasp")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/clasp")

if(CLASP_BUILD_DEMO)
  install(TARGETS clasp-demo)
  get_target_property(kind meshoptimizer::meshoptimizer TYPE)
  if(kind STREQUAL SHARED_LIBRARY AND WIN32)
    install(IMPORTED_RUNTIME_ARTIFACTS meshoptimizer::meshoptimizer)
  elseif(kind STREQUAL SHARED_LIBRARY)
    # In a folder of its own, so that it cannot replace the system's copy.
    set(private "${CMAKE_INSTALL_LIBDIR}/clasp")
    install(IMPORTED_RUNTIME_ARTIFACTS meshoptimizer::meshoptimizer LIBRARY DESTINATION "${private}")
    cmake_path(RELATIVE_PATH private BASE_DIRECTORY "${CMAKE_INSTALL_BINDIR}")
    set_target_properties(clasp-demo PROPERTIES INSTALL_RPATH "$ORIGIN/${private}")
  endif()
endif()

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/Clasp")
include(CMakePackageConfigHelpers)
write_basic_package_version_file(ClaspConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT ClaspTargets NAMESPACE Clasp:: DESTINATION "${package_dir}")
install(FILES cmake/ClaspConfig.cmake cmake/ClaspAddTest.cmake "${PROJECT_BINARY_DIR}/ClaspConfigVersion.cmake"
  DESTINATION "${package_dir}")

set(CPACK_PACKAGE_NAME clasp)
set(CPACK_PACKAGE_VENDOR Clasp)
set(CPACK_STRIP_FILES ON)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
else()
  set(CPACK_GENERATOR TGZ DEB)
endif()
# Debian already has an unrelated package called clasp.
set(CPACK_DEBIAN_PACKAGE_NAME vulkan-clasp)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Clasp project")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libgcc-s1, libstdc++6, libvulkan1") # meshoptimizer needs libstdc++.
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Includes a simulator of the extension, and vkclasp, a runner for CI.")
include(CPack)
