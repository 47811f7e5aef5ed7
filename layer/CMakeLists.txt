add_library(clasp_os STATIC)
if(WIN32)
  target_sources(clasp_os PRIVATE base/os/windows.cpp)
else()
  target_sources(clasp_os PRIVATE base/os/memory_linux.cpp base/os/process_linux.cpp)
endif()
target_link_libraries(clasp_os PUBLIC clasp_options ${CMAKE_DL_LIBS})

clasp_generate(registry.py OUTPUT "${CLASP_GENERATED_DIR}/registry_tables.inc" DEPENDS "${CLASP_REGISTRY_DIR}/vk.xml"
  ARGUMENTS "${CLASP_REGISTRY_DIR}/vk.xml" "${CLASP_GENERATED_DIR}/registry_tables.inc")

# Each layer links its own copy, and so has its own handle maps.
file(GLOB_RECURSE sources vk/*.cpp track/*.cpp gpu/*.cpp)
list(FILTER sources EXCLUDE REGEX entry_point)
add_library(clasp_common STATIC ${sources}
  "${CLASP_GENERATED_DIR}/registry_tables.inc")
target_link_libraries(clasp_common PUBLIC clasp_os Vulkan::LayerSettings Vulkan::UtilityHeaders)

add_subdirectory(simulator)
add_subdirectory(validation)
