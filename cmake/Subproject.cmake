# Keeps Clasp and a project that adds it as a subdirectory out of each other's way.

# CMake gives a parent with no version that of its first subproject, and CPack would use it.
if(NOT parent_version)
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()

# These shape Clasp's build tree. GNUInstallDirs would put them into the parent's cache.
set(CMAKE_INSTALL_BINDIR bin)
set(CMAKE_INSTALL_LIBDIR lib)
set(CMAKE_INSTALL_DATADIR share)

# vkclasp finds the layers by relative paths, which the parent's names and folders for its own outputs would break.
foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
  string(TOUPPER "${config}" config)
  set(CMAKE_${config}_POSTFIX "")
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY_${config} "${PROJECT_BINARY_DIR}/bin")
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY_${config} "${PROJECT_BINARY_DIR}/$<IF:$<PLATFORM_ID:Windows>,bin,lib>")
endforeach()
