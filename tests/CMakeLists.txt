add_library(clasp_scripted_driver OBJECT support/scripted_driver/layer.cpp)
target_link_libraries(clasp_scripted_driver PUBLIC clasp_vk)
clasp_add_layer(VkLayer_clasp_scripted_driver "${CMAKE_CURRENT_SOURCE_DIR}/support/scripted_driver/layer.json"
  clasp_scripted_driver ROOT "${CMAKE_CURRENT_BINARY_DIR}")

# What the tests, the benchmarks and the fuzzers share.
add_library(clasp_workbench STATIC support/builders.cpp support/environment.cpp support/operation.cpp)
target_include_directories(clasp_workbench PUBLIC .)
target_link_libraries(clasp_workbench PUBLIC clasp_kit clasp_base)
target_compile_definitions(clasp_workbench PRIVATE CLASP_LAVAPIPE="${CLASP_LAVAPIPE}"
  CLASP_KHRONOS_LAYER_DIR="${CLASP_KHRONOS_LAYER_DIR}" CLASP_EXPLICIT_DIR="${CLASP_EXPLICIT_DIR}")
clasp_add_shaders(clasp_workbench 1.2 SOURCES
  ../tools/demo/shaders/trace.rchit ../tools/demo/shaders/trace.rgen ../tools/demo/shaders/trace.rmiss)

function(clasp_add_test_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE clasp_workbench)
  # Sanitizers intercept dlopen, and Khronos' layer is then found only by an RPATH, not by the loader's RUNPATH.
  target_link_options(${target} PRIVATE $<IF:$<BOOL:${WIN32}>,-static,LINKER:--disable-new-dtags>)
  add_dependencies(${target} VkLayer_clasp_validation VkLayer_clasp_simulator VkLayer_clasp_scripted_driver)
endfunction()

add_library(clasp_test_support STATIC support/main.cpp support/messages.cpp support/program.cpp support/shaders.cpp)
target_link_libraries(clasp_test_support PUBLIC clasp_workbench GTest::gtest)
# The tests' own code runs once, so optimising it would cost more than it saves.
target_compile_options(clasp_test_support PUBLIC -O0)
clasp_add_shaders(clasp_test_support 1.2 SOURCES shaders/descriptor.comp shaders/poke.comp shaders/ray_query.comp
  shaders/ray_query.vert
  ../tools/demo/shaders/trace.rchit ../tools/demo/shaders/trace.rgen ../tools/demo/shaders/trace.rmiss)

# .ci/windows runs these under Wine. The other tests need Linux, Khronos' layer, a newer Wine or more time than CI has.
if(WIN32)
  clasp_add_test_program(clasp-tests rules/input_rules_test.cpp rules/operand_rules_test.cpp rules/query_rules_test.cpp)
  target_link_libraries(clasp-tests PRIVATE clasp_test_support clasp_track nlohmann_json::nlohmann_json)
  foreach(target clasp-tests clasp_test_support)
    clasp_prefer_headers(${target} GTest::gtest)
  endforeach()
  add_executable(clasp-child product/child_windows.cpp)
  target_link_libraries(clasp-child PRIVATE clasp_base clasp_static_runtime $<$<BOOL:${MINGW}>:-municode>)
  return()
endif()

clasp_add_test_program(clasp-device-bench bench/device_bench.cpp)
target_link_libraries(clasp-device-bench PRIVATE CLI11::CLI11)
clasp_add_test_program(clasp-host-bench bench/host_bench.cpp bench/overheads.cpp)
target_link_libraries(clasp-host-bench PRIVATE benchmark::benchmark)
clasp_add_shaders(clasp-host-bench 1.2 SOURCES shaders/idle.comp)

clasp_add_test_program(clasp-trace-bench bench/trace_bench.cpp)

# Every build compiles the fuzzers, so that they cannot rot, but only libFuzzer can link them.
foreach(name host spirv)
  if(CLASP_SANITIZE MATCHES fuzzer)
    clasp_add_test_program(clasp-${name}-fuzzer fuzz/${name}_fuzzer.cpp)
    target_link_options(clasp-${name}-fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(clasp-${name}-fuzzer OBJECT fuzz/${name}_fuzzer.cpp)
    target_link_libraries(clasp-${name}-fuzzer PRIVATE clasp_workbench)
  endif()
endforeach()

# The tests list the rules that fire in one file, which the coverage test reads last.
set(fired "${CMAKE_CURRENT_BINARY_DIR}/fired_rules.txt")
add_test(NAME forget_fired_rules COMMAND "${CMAKE_COMMAND}" -E rm -f "${fired}")
set_tests_properties(forget_fired_rules PROPERTIES FIXTURES_SETUP no_fired_rules)

include(GoogleTest)
function(clasp_add_suite target)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  clasp_add_test_program(${target} ${sources})
  target_link_libraries(${target} PRIVATE clasp_test_support clasp_track nlohmann_json::nlohmann_json)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 600
    ENVIRONMENT VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1 # LeakSanitizer must know the driver's leaks by name.
    LABELS ${target} FIXTURES_REQUIRED no_fired_rules FIXTURES_SETUP fired_rules)
endfunction()
clasp_add_suite(clasp-tracing-tests tracing/*.cpp)
clasp_add_shaders(clasp-tracing-tests 1.2 SOURCES tracing/shaders/hits.comp tracing/shaders/hits.rahit
  tracing/shaders/hits.rchit tracing/shaders/hits.rgen tracing/shaders/positions.rchit)
clasp_add_suite(clasp-hardening-tests hardening/*.cpp)
clasp_add_suite(clasp-scale-tests scale/*.cpp)
clasp_add_suite(clasp-model-tests model/*.cpp)
clasp_add_suite(clasp-allocation-tests allocations/*.cpp)
clasp_add_suite(clasp-tests
  barriers/*.cpp device/*.cpp history/*.cpp loading/*.cpp partitioned/*.cpp report/*.cpp rules/*.cpp simulator/*.cpp
  units/*.cpp)

# Loaders differ in how they order layers, so the system's is tried too. A sanitizer's runtime must be loaded first.
set(system_loader "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libvulkan.so.1")
if(EXISTS "${system_loader}" AND NOT CLASP_SANITIZE)
  add_test(NAME order_on_the_system_loader COMMAND clasp-tests --gtest_filter=Order.*)
  set_tests_properties(order_on_the_system_loader PROPERTIES ENVIRONMENT "LD_PRELOAD=${system_loader}" TIMEOUT 600)
endif()

file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/paths.json" CONTENT "{
  \"build\": \"${PROJECT_BINARY_DIR}\", \"registry\": \"${CLASP_REGISTRY_DIR}\", \"lavapipe\": \"${CLASP_LAVAPIPE}\",
  \"khronos\": \"${CLASP_KHRONOS_LAYER_DIR}\", \"loader\": \"${CLASP_VULKAN_LOADER}\", \"cmake\": \"${CMAKE_COMMAND}\"
}")
get_property(modules GLOBAL PROPERTY CLASP_MODULES)
list(JOIN modules "\n" modules)
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/modules.txt" "${modules}\n")
set(scripts layout coverage documents notices setup)
if(CLASP_BUILD_DEMO)
  list(APPEND scripts demo packages subproject vkclasp vkclasp_callbacks vkclasp_checked vkclasp_dump vkclasp_khronos
    vkclasp_platforms vkclasp_processes vkclasp_settings vkclasp_vkconfig)
  clasp_add_test_program(clasp-scenario product/scenario.cpp)
  clasp_add_test_program(clasp-presenter product/presenter.cpp)
endif()
foreach(script IN LISTS scripts)
  add_test(NAME ${script} COMMAND "${CLASP_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/product/test_${script}.py")
  set_tests_properties(${script} PROPERTIES TIMEOUT 600 LABELS product)
endforeach()
set_tests_properties(coverage PROPERTIES FIXTURES_REQUIRED fired_rules)
