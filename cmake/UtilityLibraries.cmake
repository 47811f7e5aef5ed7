# Gets the source of Vulkan-Utility-Libraries (VUL), which conda-forge lacks.

# Upstream's release goes with the pinned Vulkan headers. The other is Debian 13's.
set(vul_tag vulkan-sdk-1.4.341.0)
set(vul_commit a663eca87ba71294dd4b74ba9d3e64a72d725453)
set(vul_debian_version 1.4.309.0)
set(vul_debian_sha256 1a8fe0bf4371874a6d67fe669cc08fd4f5b54201d03537eaf14eef40d4b67d48)

# The mirror comes first: a machine without one knows at once, but one that reaches nothing else would have to wait.
set(CLASP_VUL_ROUTES "debian;upstream" CACHE STRING "Where to get Vulkan-Utility-Libraries, in order")
set(CLASP_VUL_URL "https://github.com/KhronosGroup/Vulkan-Utility-Libraries.git"
  CACHE STRING "The git repository of the upstream route")
set(CLASP_VUL_TAG "" CACHE STRING "A tag for the upstream route, in place of the pinned one")

# Each route makes the folder `source`, or sets `failure` to the reason why not.
function(clasp_vul_from_debian source)
  cmake_path(REPLACE_FILENAME source debian OUTPUT_VARIABLE folder)
  execute_process(
    COMMAND sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/debian-apt.sh" "${folder}" trixie
            source --download-only --tar-only vulkan-utility-libraries
    TIMEOUT 300 RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
  set(archive "${folder}/vulkan-utility-libraries_${vul_debian_version}.orig.tar.xz")
  if(NOT EXISTS "${archive}" OR NOT status EQUAL 0)
    set(failure "no source of ${vul_debian_version} (${status}). ${errors}")
    return(PROPAGATE failure)
  endif()
  file(SHA256 "${archive}" actual)
  if(NOT actual STREQUAL vul_debian_sha256)
    set(failure "${archive} has SHA-256 ${actual}, not ${vul_debian_sha256}")
    return(PROPAGATE failure)
  endif()
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${folder}" TOUCH)
  file(RENAME "${folder}/Vulkan-Utility-Libraries-vulkan-sdk-${vul_debian_version}" "${source}")
endfunction()

# Runs git so that it can ask for nothing, and sets `output` or `failure`.
function(clasp_git seconds)
  execute_process(COMMAND "${CLASP_GIT}" -c credential.interactive=false -c advice.detachedHead=false ${ARGN}
    ENVIRONMENT GIT_TERMINAL_PROMPT=0 GIT_ASKPASS= SSH_ASKPASS=false SSH_ASKPASS_REQUIRE=force
                GIT_HTTP_LOW_SPEED_LIMIT=1 GIT_HTTP_LOW_SPEED_TIME=10
    TIMEOUT ${seconds} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    set(failure "git could not get ${vul_tag} from ${CLASP_VUL_URL} (${status}). ${errors}")
  endif()
  return(PROPAGATE output failure)
endfunction()

function(clasp_vul_from_upstream source)
  find_program(CLASP_GIT git)
  if(NOT CLASP_GIT)
    clasp_conda_install(git git=2.56.0)
    find_program(CLASP_GIT git HINTS "${CLASP_DEPS_DIR}/git/bin")
  endif()
  if(NOT CLASP_GIT)
    set(failure "git is not installed")
    return(PROPAGATE failure)
  endif()
  # A short question first, since a firewall that drops packets would use up all of the download's time.
  clasp_git(10 ls-remote --exit-code -- "${CLASP_VUL_URL}" "${vul_tag}")
  if(NOT failure)
    clasp_git(300 clone --quiet --depth 1 --branch "${vul_tag}" -- "${CLASP_VUL_URL}" "${source}")
  endif()
  if(NOT failure AND NOT CLASP_VUL_TAG)
    clasp_git(10 "--git-dir=${source}/.git" rev-parse HEAD)
    if(NOT output STREQUAL vul_commit)
      set(failure "${vul_tag} of ${CLASP_VUL_URL} is commit ${output}, not ${vul_commit}")
    endif()
  endif()
  return(PROPAGATE failure)
endfunction()

# Makes the folder `source` by the first route that works, or sets `vul_failures` to a line for each.
function(clasp_get_vul source)
  if(CLASP_VUL_TAG)
    set(vul_tag "${CLASP_VUL_TAG}")
  endif()
  set(origin_debian "Debian's ${vul_debian_version}")
  set(origin_upstream "${vul_tag} of ${CLASP_VUL_URL}")
  set(stamp "${source}.origin")
  set(present "")
  if(EXISTS "${stamp}" AND EXISTS "${source}")
    file(READ "${stamp}" present)
  endif()
  foreach(route IN LISTS CLASP_VUL_ROUTES)
    if(NOT DEFINED origin_${route})
      message(FATAL_ERROR "CLASP_VUL_ROUTES has \"${route}\", which is neither debian nor upstream")
    elseif(present STREQUAL origin_${route})
      return()
    endif()
  endforeach()

  set(vul_failures "\n    CLASP_VUL_ROUTES is \"${CLASP_VUL_ROUTES}\"")
  foreach(route IN LISTS CLASP_VUL_ROUTES)
    message(STATUS "Getting Vulkan-Utility-Libraries: ${origin_${route}}")
    file(REMOVE_RECURSE "${source}" "${stamp}")
    set(failure "")
    cmake_language(CALL clasp_vul_from_${route} "${source}")
    if(NOT failure)
      file(WRITE "${stamp}" "${origin_${route}}")
      return()
    endif()
    string(REGEX REPLACE "[ \n]+" " " failure "${failure}")
    message(STATUS "That did not work: ${failure}")
    string(APPEND vul_failures "\n    ${route}: ${failure}")
  endforeach()
  return(PROPAGATE vul_failures)
endfunction()
