set(description "${PROJECT_SOURCE_DIR}/json/validation_layer.json")
set(settings "${CLASP_GENERATED_DIR}/validation_settings.h")
set(constants "${CLASP_GENERATED_DIR}/fault_constants.inc")
file(GLOB_RECURSE catalogues CONFIGURE_DEPENDS catalogue.json)
clasp_generate(settings.py OUTPUT "${settings}" DEPENDS "${description}"
  ARGUMENTS header "${description}" "${settings}" --namespace clasp::validation)
clasp_generate(catalogue.py OUTPUT "${constants}" "${CLASP_GENERATED_DIR}/fault_table.inc"
  DEPENDS ${catalogues} "${CLASP_REGISTRY_DIR}/validusage.json"
  ARGUMENTS code "${CMAKE_CURRENT_SOURCE_DIR}" "${CLASP_GENERATED_DIR}" --registry "${CLASP_REGISTRY_DIR}")

clasp_add_module(validation/report USES track LINKS nlohmann_json::nlohmann_json GENERATED "${settings}" "${constants}")
clasp_add_module(validation/engine USES validation/report gpu)
target_compile_definitions(clasp_validation_engine PRIVATE CLASP_VERSION="${PROJECT_VERSION}")
clasp_add_module(validation/ledger USES validation/engine)
clasp_add_module(validation/dump USES validation/ledger)
clasp_add_features(validation/features validation/dump features)
# Small code, for what runs only when there is something to say or once a frame.
set_target_properties(clasp_validation_report clasp_validation_dump clasp_validation_features_loss
  clasp_validation_features_partitioned clasp_validation_features_top_level PROPERTIES CLASP_COLD ON)
add_library(clasp_validation OBJECT layer.cpp)
target_link_libraries(clasp_validation PUBLIC ${features})

clasp_add_layer(VkLayer_clasp_validation "${description}" clasp_validation ROOT "${PROJECT_BINARY_DIR}" IMPLICIT)
