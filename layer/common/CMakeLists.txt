add_library(clasp_os STATIC)
if(WIN32)
  target_sources(clasp_os PRIVATE os/windows.cpp)
else()
  target_sources(clasp_os PRIVATE os/memory_linux.cpp os/process_linux.cpp)
endif()
target_link_libraries(clasp_os PUBLIC clasp_options ${CMAKE_DL_LIBS})

clasp_generate(registry.py OUTPUT "${CLASP_GENERATED_DIR}/registry_tables.inc" DEPENDS "${CLASP_REGISTRY_DIR}/vk.xml"
  ARGUMENTS "${CLASP_REGISTRY_DIR}/vk.xml" "${CLASP_GENERATED_DIR}/registry_tables.inc")

# Each layer links its own copy, and so has its own handle maps.
add_library(clasp_common STATIC
  chain.cpp cluster_device.cpp device_request.cpp dispatch.cpp loader.cpp registry.cpp
  addresses/address_table.cpp addresses/buffer_hooks.cpp addresses/buffer_tracker.cpp addresses/sparse_residency.cpp
  commands/command_buffer.cpp commands/command_hooks.cpp commands/command_pools.cpp
  gpu/gpu_context.cpp gpu/gpu_memory.cpp gpu/injection.cpp gpu/table_mirror.cpp
  settings/setting_reader.cpp settings/settings_file.cpp
  "${CLASP_GENERATED_DIR}/registry_tables.inc")
target_link_libraries(clasp_common PUBLIC clasp_os Vulkan::LayerSettings Vulkan::UtilityHeaders)
