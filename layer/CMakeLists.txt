include(Modules)

if(WIN32)
  set(other_system "_linux\\.cpp$")
else()
  set(other_system "windows[^/]*\\.cpp$")
endif()
clasp_add_module(base LINKS ${CMAKE_DL_LIBS} EXCEPT "${other_system}")

set(registry "${CLASP_GENERATED_DIR}/registry_tables.inc" "${CLASP_GENERATED_DIR}/device_commands.inc")
clasp_generate(registry.py OUTPUT ${registry} DEPENDS "${CLASP_REGISTRY_DIR}/vk.xml"
  ARGUMENTS "${CLASP_REGISTRY_DIR}/vk.xml" "${CLASP_GENERATED_DIR}")

# Each layer links its own copy of these, and so has its own handle maps.
clasp_add_module(vk USES base LINKS Vulkan::LayerSettings Vulkan::UtilityHeaders GENERATED ${registry}
  EXCEPT "entry_point\\.cpp$")
clasp_add_module(schema USES base)
clasp_add_module(track USES vk schema)
clasp_add_module(gpu USES track)

add_subdirectory(simulator)
add_subdirectory(validation)
