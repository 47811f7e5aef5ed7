# vkclasp, and the two small layers that only it loads.

# clasp_add_helper_layer(NAME DESCRIPTION <sources>)
function(clasp_add_helper_layer name description)
  set(target vkclasp_${name})
  add_library(${target} MODULE ${ARGN})
  clasp_make_loadable(${target} "${PROJECT_BINARY_DIR}")
  cmake_path(RELATIVE_PATH CLASP_LAYER_DIR BASE_DIRECTORY "${CLASP_HELPER_DIR}" OUTPUT_VARIABLE library)
  string(APPEND library "/$<TARGET_FILE_NAME:${target}>")
  if(WIN32)
    string(REPLACE "/" [[\\]] library "${library}")
  endif()
  string(REGEX MATCH "^[0-9]+\\.[0-9]+\\.[0-9]+" version "${VulkanHeaders_VERSION}")
  file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/${CLASP_HELPER_DIR}/${target}.json" CONTENT "{
  \"file_format_version\": \"1.2.0\",
  \"layer\": {
    \"name\": \"VK_LAYER_CLASP_${target}\", \"type\": \"GLOBAL\", \"library_path\": \"${library}\",
    \"api_version\": \"${version}\", \"implementation_version\": \"1\", \"description\": \"${description}\"
  }
}
")
endfunction()

clasp_add_helper_layer(listener "Passes the findings of Khronos' layer to vkclasp"
  listener/khronos_log.cpp listener/layer.cpp listener/listener.cpp
  ../../layer/vk/settings/setting_reader.cpp ../../layer/vk/settings/settings_file.cpp)
target_link_libraries(vkclasp_listener PRIVATE clasp_base Vulkan::LayerSettings nlohmann_json::nlohmann_json)
clasp_add_helper_layer(frames "Ends a program for vkclasp --frames" frames/layer.cpp ../../layer/vk/entry_point.cpp)
target_link_libraries(vkclasp_frames PRIVATE clasp_vk)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(vkclasp ${sources})
add_executable(Clasp::vkclasp ALIAS vkclasp)
target_link_libraries(vkclasp PRIVATE clasp_base clasp_static_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(vkclasp vkclasp_listener vkclasp_frames VkLayer_clasp_validation VkLayer_clasp_simulator)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_DATADIR BASE_DIRECTORY "${CMAKE_INSTALL_BINDIR}" OUTPUT_VARIABLE data)
target_compile_definitions(vkclasp PRIVATE CLASP_VERSION="${PROJECT_VERSION}" CLASP_DATA_FROM_PROGRAMS="${data}")
