set(description "${PROJECT_SOURCE_DIR}/json/simulator_layer.json")
clasp_generate(settings.py OUTPUT "${CLASP_GENERATED_DIR}/simulator_settings.h" DEPENDS "${description}"
  ARGUMENTS header "${description}" "${CLASP_GENERATED_DIR}/simulator_settings.h" --namespace clasp::simulator)

add_library(clasp_simulator OBJECT
  cluster_commands.cpp device_loss.cpp instance.cpp passes.cpp pipelines.cpp shader_rewrite.cpp simulated_device.cpp
  sizes.cpp top_level.cpp "${CLASP_GENERATED_DIR}/simulator_settings.h")
target_link_libraries(clasp_simulator PUBLIC clasp_common)
clasp_add_shaders(clasp_simulator 1.1 SOURCES
  shaders/begin.comp shaders/end.comp shaders/instances.comp shaders/measure.comp shaders/pack.comp shaders/write.comp)

clasp_add_layer(VkLayer_clasp_simulator "${description}" clasp_simulator ROOT "${PROJECT_BINARY_DIR}")
