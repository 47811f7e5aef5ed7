#include "support/shaders.h"

namespace clasp::test {
namespace {

constexpr uint32_t kPokeWords[] = {
#include "spirv/clasp_test_support/poke.comp.inc"
};
constexpr uint32_t kDescriptorWords[] = {
#include "spirv/clasp_test_support/descriptor.comp.inc"
};
constexpr uint32_t kRayQueryWords[] = {
#include "spirv/clasp_test_support/ray_query.comp.inc"
};
constexpr uint32_t kQueryingVertexCode[] = {
#include "spirv/clasp_test_support/ray_query.vert.inc"
};
constexpr uint32_t kGenerationWords[] = {
#include "spirv/clasp_test_support/trace.rgen.inc"
};
constexpr uint32_t kMissWords[] = {
#include "spirv/clasp_test_support/trace.rmiss.inc"
};
constexpr uint32_t kHitWords[] = {
#include "spirv/clasp_test_support/trace.rchit.inc"
};

VkAccelerationStructureGeometryKHR triangleAt(VkDeviceAddress vertices) {
  VkAccelerationStructureGeometryKHR geometry = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR};
  geometry.geometry.triangles = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                                 nullptr,
                                 VK_FORMAT_R32G32B32_SFLOAT,
                                 {vertices},
                                 3 * sizeof(float),
                                 2,
                                 VK_INDEX_TYPE_NONE_KHR};
  return geometry;
}

}  // namespace

constinit const kit::Spirv kPokeShader = kPokeWords;
constinit const kit::Spirv kDescriptorShader = kDescriptorWords;
constinit const kit::Spirv kRayQueryShader = kRayQueryWords;
const kit::Spirv kQueryingVertexShader = kQueryingVertexCode;
constinit const kit::RayShaders kRayShaders = {kGenerationWords, kMissWords, kHitWords};

OrdinaryTriangle::OrdinaryTriangle(const kit::Device& device)
    : vertices_(device, std::vector<float>{0.5F, -9, 0, 0.5F, 9, 0, -9, 0, 0}, kit::kBuildInput),
      structure(device, triangleAt(vertices_.address), 1) {
  const kit::Commands commands(device);
  commands.begin();
  structure.build(commands);
  commands.finish();
}

}  // namespace clasp::test
