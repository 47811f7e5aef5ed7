# Installs pinned dependencies into CLASP_DEPS_DIR. Nothing outside that folder changes, except conda's package cache.

set(CLASP_DEPS_DIR "${PROJECT_BINARY_DIR}/deps" CACHE PATH "Where provisioned dependencies go")

function(clasp_provision_conda prefix)
  set(packages
    libvulkan-headers=1.4.341.0 libvulkan-loader=1.4.341.0 vulkan-validation-layers=1.4.341.0 mesa-lavapipe=26.2.3
    glslang=16.6.0 spirv-headers=1.4.350.0 nlohmann_json=3.12.0 xxhash=0.8.3 cli11=2.7.2
    meshoptimizer=1.0.1 gtest=1.18.0 benchmark=1.9.5 python=3.11 jsonschema=4.26.0)
  string(SHA1 pins "${packages}")
  if(EXISTS "${prefix}/clasp-${pins}")
    return()
  endif()
  find_program(CLASP_CONDA NAMES micromamba mamba conda HINTS ENV CONDA_PREFIX PATH_SUFFIXES bin)
  if(NOT CLASP_CONDA)
    message(STATUS "No micromamba, mamba or conda: using the dependencies that are already installed")
    return()
  endif()
  message(STATUS "Installing dependencies from conda-forge into ${prefix}")
  file(REMOVE_RECURSE "${prefix}")
  execute_process(
    COMMAND "${CLASP_CONDA}" create --quiet --yes --prefix "${prefix}" --override-channels -c conda-forge ${packages}
    COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH "${prefix}/clasp-${pins}")
endfunction()

# conda-forge lacks Vulkan-Utility-Libraries, so its source comes from Debian 13.
function(clasp_provision_utility_libraries folder)
  set(version 1.4.309.0)
  set(sha256 1a8fe0bf4371874a6d67fe669cc08fd4f5b54201d03537eaf14eef40d4b67d48)
  set(source "${folder}/Vulkan-Utility-Libraries-vulkan-sdk-${version}")
  if(NOT EXISTS "${folder}/unpacked-${version}")
    message(STATUS "Getting the source of Vulkan-Utility-Libraries ${version} from Debian")
    execute_process(
      COMMAND sh "${PROJECT_SOURCE_DIR}/cmake/debian-apt.sh" "${folder}" trixie
              source --download-only --tar-only vulkan-utility-libraries
      RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE errors)
    set(archive "${folder}/vulkan-utility-libraries_${version}.orig.tar.xz")
    if(failed OR NOT EXISTS "${archive}")
      message(STATUS "That did not work: ${errors}")
      return()
    endif()
    file(SHA256 "${archive}" actual)
    if(NOT actual STREQUAL sha256)
      message(FATAL_ERROR "${archive} has SHA-256 ${actual}, not ${sha256}")
    endif()
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${folder}")
    file(TOUCH "${folder}/unpacked-${version}")
  endif()
  add_subdirectory("${source}" "${PROJECT_BINARY_DIR}/vulkan-utility-libraries" EXCLUDE_FROM_ALL SYSTEM)
  set_target_properties(VulkanLayerSettings PROPERTIES
    COMPILE_WARNING_AS_ERROR OFF EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON)
endfunction()

clasp_provision_conda("${CLASP_DEPS_DIR}/conda")
list(APPEND CMAKE_PREFIX_PATH "${CLASP_DEPS_DIR}/conda")
