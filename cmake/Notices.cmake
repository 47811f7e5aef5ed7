# The notices of the third-party code and text in the packages, from the copies that this build uses.

set(CLASP_NOTICES "${PROJECT_BINARY_DIR}/THIRD_PARTY_NOTICES.txt")

block()
  # Each dependency is named with the folders in which the compiler finds it.
  function(clasp_notice_of_target name target)
    list(APPEND parts --part ${name} "$<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>")
    return(PROPAGATE parts)
  endfunction()

  set(parts --part vulkan-headers "${vulkan_include}" --part specification "${CLASP_REGISTRY_DIR}"
    --part spirv-headers "${CLASP_SPIRV_INCLUDE_DIR}" --part xxhash "${CLASP_XXHASH_INCLUDE_DIR}")
  clasp_notice_of_target(utility-libraries Vulkan::LayerSettings)
  clasp_notice_of_target(json nlohmann_json::nlohmann_json)
  clasp_notice_of_target(cli11 CLI11::CLI11)
  if(CLASP_BUILD_DEMO)
    clasp_notice_of_target(meshoptimizer meshoptimizer::meshoptimizer)
  endif()
  if(NOT MSVC)
    list(APPEND parts --part gcc ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  endif()
  if(MINGW)
    list(APPEND parts --part mingw ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  endif()

  set(script "${CMAKE_CURRENT_LIST_DIR}/notices.py")
  add_custom_command(OUTPUT "${CLASP_NOTICES}" COMMAND "${CLASP_PYTHON}" -B "${script}" "${CLASP_NOTICES}" ${parts}
    DEPENDS "${script}" DEPFILE "${CLASP_NOTICES}.d" COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(notices ALL DEPENDS "${CLASP_NOTICES}")
endblock()
