# The pinned dependencies: the newest releases that solve together. This runs before project(), which needs make or
# ninja and finds them through CMAKE_PREFIX_PATH.
include(Conda)

set(CLASP_DEPS_DIR "${CMAKE_CURRENT_BINARY_DIR}/deps" CACHE PATH "Where provisioned dependencies go")

clasp_conda_install(conda
  libvulkan-headers=1.4.341.0 libvulkan-loader=1.4.341.0 vulkan-validation-layers=1.4.341.0 mesa-lavapipe=26.2.3
  glslang=16.6.0 spirv-headers=1.4.350.0 nlohmann_json=3.12.0 xxhash=0.8.3 cli11=2.7.2 meshoptimizer=1.0.1
  gtest=1.18.0 benchmark=1.9.5 python=3.14.8 jsonschema=4.26.0 make=4.4.1 ninja=1.13.2)
list(APPEND CMAKE_PREFIX_PATH "${CLASP_DEPS_DIR}/conda")
