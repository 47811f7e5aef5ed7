add_subdirectory(vkclasp)

if(CLASP_BUILD_DEMO OR CLASP_BUILD_TESTS)
  add_library(clasp_kit STATIC kit/buffer.cpp kit/commands.cpp kit/device.cpp kit/pipelines.cpp)
  target_include_directories(clasp_kit PUBLIC .)
  target_link_libraries(clasp_kit PUBLIC clasp_options "${CLASP_VULKAN_LOADER}")
  # conda-forge's libraries may need a newer C++ runtime than the compiler's, and find it beside them when they run.
  target_link_options(clasp_kit INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--allow-shlib-undefined>)
endif()

if(CLASP_BUILD_DEMO)
  add_executable(clasp-demo demo/faults.cpp demo/main.cpp demo/mesh.cpp demo/picture.cpp demo/scene.cpp)
  target_link_libraries(clasp-demo PRIVATE clasp_kit clasp_static_runtime CLI11::CLI11 meshoptimizer::meshoptimizer)
  clasp_prefer_headers(clasp-demo meshoptimizer::meshoptimizer)
  clasp_add_shaders(clasp-demo 1.2 SOURCES
    demo/shaders/animate.comp demo/shaders/trace.rchit demo/shaders/trace.rgen demo/shaders/trace.rmiss)
endif()

if(CLASP_BUILD_DEMO AND PROJECT_IS_TOP_LEVEL)
  add_custom_target(demo
    COMMAND "${CMAKE_COMMAND}" -DRUNNER=$<TARGET_FILE:vkclasp> -DDEMO=$<TARGET_FILE:clasp-demo>
            "-DLAVAPIPE=${CLASP_LAVAPIPE}" -P "${PROJECT_SOURCE_DIR}/cmake/RunDemo.cmake"
    USES_TERMINAL VERBATIM)
  add_dependencies(demo vkclasp clasp-demo VkLayer_clasp_validation VkLayer_clasp_simulator)
endif()
