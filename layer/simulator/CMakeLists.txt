set(description "${PROJECT_SOURCE_DIR}/json/simulator_layer.json")
clasp_generate(settings.py OUTPUT "${CLASP_GENERATED_DIR}/simulator_settings.h" DEPENDS "${description}"
  ARGUMENTS header "${description}" "${CLASP_GENERATED_DIR}/simulator_settings.h" --namespace clasp::simulator)

clasp_add_module(simulator/objects USES gpu GENERATED "${CLASP_GENERATED_DIR}/simulator_settings.h")
clasp_generate(extensions.py OUTPUT "${CLASP_GENERATED_DIR}/extensions.inc"
  DEPENDS "${CLASP_REGISTRY_DIR}/vk.xml" "${PROJECT_SOURCE_DIR}/cmake/generators/registry.py"
  ARGUMENTS "${CLASP_REGISTRY_DIR}/vk.xml" "${CLASP_GENERATED_DIR}/extensions.inc")
clasp_add_module(simulator/pretend USES simulator/objects GENERATED "${CLASP_GENERATED_DIR}/extensions.inc")
set(replay "${CLASP_GENERATED_DIR}/replay_declarations.inc" "${CLASP_GENERATED_DIR}/replay_definitions.inc")
clasp_generate(replay.py OUTPUT ${replay} ARGUMENTS "${CLASP_REGISTRY_DIR}/vk.xml" "${CLASP_GENERATED_DIR}"
  DEPENDS "${CLASP_REGISTRY_DIR}/vk.xml" "${PROJECT_SOURCE_DIR}/cmake/generators/registry.py")
clasp_add_module(simulator/split USES simulator/objects GENERATED ${replay})
clasp_add_module(simulator/trace USES simulator/split)
clasp_add_module(simulator/partitioned USES simulator/trace)
clasp_add_features(simulator simulator/objects features)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clasp_simulator OBJECT ${sources})
target_link_libraries(clasp_simulator PUBLIC ${features} clasp_simulator_pretend clasp_simulator_partitioned)

clasp_add_layer(VkLayer_clasp_simulator "${description}" clasp_simulator ROOT "${PROJECT_BINARY_DIR}")
target_compile_definitions(VkLayer_clasp_simulator PRIVATE CLASP_HAS_FRONT)
