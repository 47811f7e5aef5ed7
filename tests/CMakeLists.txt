add_library(clasp_scripted_driver OBJECT support/scripted_driver/layer.cpp)
target_link_libraries(clasp_scripted_driver PUBLIC clasp_common)
clasp_add_layer(VkLayer_clasp_scripted_driver "${CMAKE_CURRENT_SOURCE_DIR}/support/scripted_driver/layer.json"
  clasp_scripted_driver ROOT "${CMAKE_CURRENT_BINARY_DIR}")

# What the tests and the benchmarks share.
add_library(clasp_workbench STATIC support/builders.cpp support/environment.cpp support/operation.cpp)
target_include_directories(clasp_workbench PUBLIC .)
target_link_libraries(clasp_workbench PUBLIC clasp_kit clasp_os)
target_compile_definitions(clasp_workbench PRIVATE CLASP_LAVAPIPE="${CLASP_LAVAPIPE}"
  CLASP_KHRONOS_LAYER_DIR="${CLASP_KHRONOS_LAYER_DIR}" CLASP_EXPLICIT_DIR="${CLASP_EXPLICIT_DIR}")
add_custom_target(layers DEPENDS VkLayer_clasp_validation VkLayer_clasp_simulator VkLayer_clasp_scripted_driver)

add_executable(clasp-device-bench bench/device_bench.cpp)
target_link_libraries(clasp-device-bench PRIVATE clasp_workbench CLI11::CLI11)
add_dependencies(clasp-device-bench layers)
