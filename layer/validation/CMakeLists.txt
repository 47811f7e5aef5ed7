set(description "${PROJECT_SOURCE_DIR}/json/validation_layer.json")
set(catalogue "${PROJECT_SOURCE_DIR}/json/rules.json")
set(constants "${CLASP_GENERATED_DIR}/fault_constants.inc")
clasp_generate(settings.py OUTPUT "${CLASP_GENERATED_DIR}/validation_settings.h" DEPENDS "${description}"
  ARGUMENTS header "${description}" "${CLASP_GENERATED_DIR}/validation_settings.h" --namespace clasp::validation)
clasp_generate(catalogue.py OUTPUT "${constants}" "${CLASP_GENERATED_DIR}/fault_table.inc"
  DEPENDS "${catalogue}" "${CLASP_REGISTRY_DIR}/validusage.json"
  ARGUMENTS code "${catalogue}" "${CLASP_GENERATED_DIR}" --registry "${CLASP_REGISTRY_DIR}")

add_library(clasp_validation OBJECT
  device/build_history.cpp device/device_checks.cpp device/execution.cpp device/ledger.cpp device/loss_report.cpp
  device/monitor.cpp device/passes.cpp device/recorder.cpp device/sparse_unbinds.cpp device/top_levels.cpp
  intercepts/cluster_commands.cpp intercepts/debug_utils.cpp intercepts/downstream.cpp intercepts/pipelines.cpp
  intercepts/queries.cpp intercepts/queues.cpp
  report/callbacks.cpp report/catalogue.cpp report/finding.cpp report/log.cpp report/message.cpp report/phrases.cpp
  report/report_file.cpp report/reporter.cpp
  rules/build_rules.cpp rules/input_rules.cpp rules/pipeline_rules.cpp rules/pointer_rules.cpp rules/query_rules.cpp
  rules/shader_rules.cpp
  state/device_facts.cpp state/labels.cpp state/names.cpp state/pipelines.cpp report/tallies.cpp
  state/validated_command_buffer.cpp state/validated_device.cpp state/validated_instance.cpp
  "${constants}" "${CLASP_GENERATED_DIR}/validation_settings.h")
target_link_libraries(clasp_validation PUBLIC clasp_common nlohmann_json::nlohmann_json)

set(shaders bottom_level instances instantiate moves outputs references resolve trace triangles)
list(TRANSFORM shaders REPLACE ".+" "device/shaders/\\0.comp")
clasp_add_shaders(clasp_validation 1.1 SOURCES ${shaders} DEPENDS "${constants}")

clasp_add_layer(VkLayer_clasp_validation "${description}" clasp_validation ROOT "${PROJECT_BINARY_DIR}" IMPLICIT)
