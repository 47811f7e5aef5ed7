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

add_executable(clasp-host-bench bench/host_bench.cpp bench/overheads.cpp)
target_link_libraries(clasp-host-bench PRIVATE clasp_workbench benchmark::benchmark)
clasp_add_shaders(clasp-host-bench 1.2 SOURCES shaders/idle.comp)
add_dependencies(clasp-host-bench layers)

add_library(clasp_test_support STATIC support/main.cpp support/messages.cpp support/program.cpp support/shaders.cpp)
target_link_libraries(clasp_test_support PUBLIC clasp_workbench GTest::gtest)
clasp_add_shaders(clasp_test_support 1.2 SOURCES shaders/descriptor.comp shaders/poke.comp shaders/ray_query.comp
  ../tools/demo/shaders/trace.rchit ../tools/demo/shaders/trace.rgen ../tools/demo/shaders/trace.rmiss)
add_dependencies(clasp_test_support layers)

file(GLOB sources CONFIGURE_DEPENDS device/*.cpp history/*.cpp loading/*.cpp report/*.cpp rules/*.cpp simulator/*.cpp units/*.cpp)
add_executable(clasp-tests ${sources} hardening/threads_test.cpp hardening/driver_failures_test.cpp hardening/allocations_test.cpp hardening/layer_heap.cpp)
target_link_libraries(clasp-tests PRIVATE clasp_test_support clasp_common nlohmann_json::nlohmann_json)
target_compile_options(clasp-tests PRIVATE -O0)
set_target_properties(clasp-tests PROPERTIES UNITY_BUILD ON)
