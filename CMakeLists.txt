cmake_minimum_required(VERSION 4.4)
list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/cmake")

option(CLASP_PROVISION "Install the pinned dependencies into CLASP_DEPS_DIR" OFF)
if(CLASP_PROVISION)
  include(Provision)
endif()

set(parent_version "${CMAKE_PROJECT_VERSION}")
project(Clasp VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "Vulkan validation layer for VK_NV_cluster_acceleration_structure")
if(NOT PROJECT_IS_TOP_LEVEL)
  include(Subproject)
endif()

option(CLASP_BUILD_DEMO "Build clasp-demo" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND LINUX)
  set(tests_by_default ON)
else()
  set(tests_by_default OFF)
endif()
option(CLASP_BUILD_TESTS "Build the tests and benchmarks" ${tests_by_default})
option(CLASP_INSTALL_IMPLICIT "Install the manifest that CLASP_ENABLE=1 switches on" ON)
set(CLASP_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(CLASP_SANITIZE)
  add_compile_options(-fsanitize=${CLASP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(CLASP_SANITIZED)
  add_link_options(-fsanitize=${CLASP_SANITIZE})
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  include(GNUInstallDirs)
endif()
include(Dependencies)
include(Targets)

add_subdirectory(layer)
add_subdirectory(tools)
if(CLASP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(ClaspAddTest)
# A parent keeps its installation, its packages and the common names of targets to itself.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(Notices)
include(Packaging)

set(generate "${CLASP_PYTHON}" -B)
add_custom_target(docs WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMENT "Updating the tables in docs/"
  COMMAND ${generate} cmake/generators/catalogue.py manual layer/validation docs/rules.md
  COMMAND ${generate} cmake/generators/settings.py manual json/validation_layer.json docs/settings.md
  COMMAND ${generate} cmake/generators/settings.py manual json/simulator_layer.json docs/simulator.md)
