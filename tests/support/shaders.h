#pragma once

#include "kit/pipelines.h"

namespace clasp::test {

extern const kit::Spirv kPokeShader;
extern const kit::Spirv kDescriptorShader;
extern const kit::Spirv kRayQueryShader;
extern const kit::Spirv kQueryingVertexShader;
/// The demo's. Their push constants are the addresses of a TLAS and of an image of cluster IDs.
extern const kit::RayShaders kRayShaders;

struct Poke {
  VkDeviceAddress target;
  uint32_t value;
  uint32_t padding;
};

/// An ordinary BLAS: one triangle over the left half of the image.
class OrdinaryTriangle {
 public:
  explicit OrdinaryTriangle(const kit::Device& device);

 private:
  kit::Buffer vertices_;

 public:
  kit::Structure structure;
};

}  // namespace clasp::test
