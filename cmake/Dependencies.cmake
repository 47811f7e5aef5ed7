# Finds everything that the build needs, and names all that is missing in one message.

if(DEFINED ENV{VULKAN_SDK})
  list(APPEND CMAKE_PREFIX_PATH "$ENV{VULKAN_SDK}")
endif()

set(missing "")
function(clasp_require found what remedy)
  if(NOT ${found})
    string(APPEND missing "\n  ${what}: ${remedy}")
  endif()
  return(PROPAGATE missing)
endfunction()

macro(clasp_find_package package version remedy)
  find_package(${package} ${version} CONFIG QUIET)
  string(STRIP "${package} ${version}" wanted)
  clasp_require(${package}_FOUND "${wanted}" "${remedy}")
endmacro()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # conda-forge's newest mingw is a release behind.
  if(MINGW)
    set(oldest_gcc 15)
  else()
    set(oldest_gcc 16)
  endif()
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL oldest_gcc)
    set(compiler_suits ON)
  endif()
  clasp_require(compiler_suits "GCC ${oldest_gcc} or later"
    "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. Set CXX, and configure with --fresh")
else()
  # clang borrows the system's library, which may be far older than clang.
  try_compile(compiler_suits SOURCE_FROM_CONTENT print.cpp "#include <print>\nint main() {}\n" NO_CACHE)
  clasp_require(compiler_suits "A C++23 standard library"
    "${CMAKE_CXX_COMPILER} has no <print>. Give clang that of GCC 16 with --gcc-install-dir")
endif()

set(sdk "the Vulkan SDK 1.4.328 or later")
clasp_find_package(VulkanHeaders 1.4.328 "${sdk}")
if(VulkanHeaders_FOUND)
  get_target_property(vulkan_include Vulkan::Headers INTERFACE_INCLUDE_DIRECTORIES)
  list(GET vulkan_include 0 vulkan_include)
  find_path(CLASP_REGISTRY_DIR validusage.json HINTS "${vulkan_include}/../share/vulkan/registry" NO_DEFAULT_PATH)
endif()
clasp_require(CLASP_REGISTRY_DIR "The registry (vk.xml, validusage.json) of the Vulkan headers" "${sdk}")

# Loading its package without Vulkan headers would stop the configuration before the list is complete.
if(TARGET Vulkan::LayerSettings)
  set(vul_found ON) # A parent project has it.
elseif(VulkanHeaders_FOUND)
  find_package(VulkanUtilityLibraries CONFIG QUIET)
  set(vul_found ${VulkanUtilityLibraries_FOUND})
else()
  find_path(vul_found vulkan/layer/vk_layer_settings.h NO_CACHE)
endif()
if(NOT vul_found AND CLASP_PROVISION)
  include(UtilityLibraries)
  set(vul_source "${CLASP_DEPS_DIR}/vulkan-utility-libraries/source")
  clasp_get_vul("${vul_source}")
  if(NOT vul_failures)
    set(vul_found ON)
  endif()
endif()
clasp_require(vul_found Vulkan-Utility-Libraries "${sdk}, or vulkan-utility-libraries-dev${vul_failures}")

function(clasp_check_python suits program)
  execute_process(COMMAND "${program}" -c "import sys; sys.exit(sys.version_info < (3, 11))"
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${suits} OFF PARENT_SCOPE)
  endif()
endfunction()
find_program(CLASP_PYTHON NAMES python3 python VALIDATOR clasp_check_python)
clasp_require(CLASP_PYTHON "Python 3.11 or later" python3)

find_program(CLASP_GLSLANG NAMES glslang glslangValidator)
clasp_require(CLASP_GLSLANG glslang "${sdk}")
find_path(CLASP_SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp11)
clasp_require(CLASP_SPIRV_INCLUDE_DIR SPIRV-Headers "${sdk}")
find_path(CLASP_XXHASH_INCLUDE_DIR xxhash.h)
clasp_require(CLASP_XXHASH_INCLUDE_DIR xxHash "libxxhash-dev (conda-forge: xxhash)")
clasp_find_package(nlohmann_json 3.11 "nlohmann-json3-dev (conda-forge: nlohmann_json)")
clasp_find_package(CLI11 2.4 "libcli11-dev (conda-forge: cli11)")
find_package(Threads REQUIRED)

if(CLASP_BUILD_DEMO OR CLASP_BUILD_TESTS)
  find_library(CLASP_VULKAN_LOADER NAMES vulkan vulkan-1)
  clasp_require(CLASP_VULKAN_LOADER "The Vulkan loader" "${sdk}")
  # Optional: without them, programs use the system's drivers, and tests that need Khronos' layer fail.
  find_file(CLASP_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATH_SUFFIXES share/vulkan/icd.d)
  find_path(CLASP_KHRONOS_LAYER_DIR VkLayer_khronos_validation.json PATH_SUFFIXES share/vulkan/explicit_layer.d)
endif()
if(CLASP_BUILD_DEMO)
  clasp_find_package(meshoptimizer "" "libmeshoptimizer-dev (conda-forge: meshoptimizer), or -DCLASP_BUILD_DEMO=OFF")
endif()
if(CLASP_BUILD_TESTS)
  clasp_find_package(GTest "" "libgtest-dev (conda-forge: gtest), or -DCLASP_BUILD_TESTS=OFF")
endif()
if(CLASP_BUILD_TESTS AND NOT WIN32)
  clasp_find_package(benchmark "" "libbenchmark-dev (conda-forge: benchmark), or -DCLASP_BUILD_TESTS=OFF")
endif()

if(missing)
  message(FATAL_ERROR "Clasp needs these, each named with where to get it:${missing}\n"
    "Add the prefix of what you install to CMAKE_PREFIX_PATH. With micromamba, mamba or conda installed, "
    "`cmake --preset release` provisions everything but the compiler.")
endif()

if(vul_source)
  add_subdirectory("${vul_source}" "${PROJECT_BINARY_DIR}/vulkan-utility-libraries" EXCLUDE_FROM_ALL SYSTEM)
  set_target_properties(VulkanLayerSettings PROPERTIES
    COMPILE_WARNING_AS_ERROR OFF EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON)
endif()
