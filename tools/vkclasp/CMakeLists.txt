# vkclasp, and the small layer through which it hears Khronos' layer.
add_library(vkclasp_listener MODULE listener/khronos_log.cpp listener/layer.cpp listener/listener.cpp
  ../../layer/vk/settings/setting_reader.cpp ../../layer/vk/settings/settings_file.cpp)
target_link_libraries(vkclasp_listener PRIVATE clasp_base clasp_static_runtime
  Vulkan::LayerSettings nlohmann_json::nlohmann_json)
set_target_properties(vkclasp_listener PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/${CLASP_LAYER_DIR}>")
if(WIN32)
  set_target_properties(vkclasp_listener PROPERTIES PREFIX "")
else()
  target_link_options(vkclasp_listener PRIVATE
    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/layer/vk/exports.map" LINKER:-z,nodelete)
endif()
install(TARGETS vkclasp_listener LIBRARY DESTINATION "${CLASP_LAYER_DIR}")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(vkclasp ${sources})
target_link_libraries(vkclasp PRIVATE clasp_base clasp_static_runtime
  CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(vkclasp vkclasp_listener)
cmake_path(RELATIVE_PATH CLASP_EXPLICIT_DIR BASE_DIRECTORY "${CMAKE_INSTALL_BINDIR}" OUTPUT_VARIABLE manifests)
cmake_path(RELATIVE_PATH CLASP_LAYER_DIR BASE_DIRECTORY "${CMAKE_INSTALL_BINDIR}" OUTPUT_VARIABLE layers)
target_compile_definitions(vkclasp PRIVATE CLASP_VERSION="${PROJECT_VERSION}"
  CLASP_MANIFESTS_FROM_PROGRAMS="${manifests}"
  CLASP_LISTENER_FROM_PROGRAMS="${layers}/$<TARGET_FILE_NAME:vkclasp_listener>")
