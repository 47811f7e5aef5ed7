// Two ways of casting the same rays, down the z axis through the unit square, and keeping all that they learn.
#pragma once

#include <array>

#include "kit/pipelines.h"
#include "tracing/scene_set.h"

namespace clasp::test {

using Vector = std::array<float, 3>;

struct Identity {
  int32_t instance, customIndex, geometry, primitive, cluster;
  bool operator==(const Identity&) const = default;
};

/// As in hit.glsl.
struct Hit {
  float distance;
  std::array<float, 2> barycentrics;
  uint32_t front;
  uint32_t group;
  Identity identity;
  std::array<Vector, 3> positions;
  float candidateDistance;
  Identity candidate;
};

inline constexpr uint32_t kRays = 64 * 64;
inline constexpr uint32_t kHitGroups = 32;

class Tracer : kit::Pinned {
 public:
  virtual ~Tracer() = default;
  /// Writes a Hit for each ray.
  virtual void trace(const kit::Commands& commands, VkDeviceAddress topLevel, const kit::Buffer& hits) const = 0;
};

class PipelineTracer final : public Tracer {
 public:
  PipelineTracer(const kit::Device& device, bool fetchesPositions);
  void trace(const kit::Commands& commands, VkDeviceAddress topLevel, const kit::Buffer& hits) const override;

 private:
  const kit::Device& device_;
  kit::Pipeline pipeline_;
  kit::Buffer table_;
};

/// Traces the TLAS of a SceneSet if the address is 0.
extern const kit::Spirv kQueryShader;
void dispatchQueries(const kit::Commands& commands, const kit::Pipeline& pipeline, VkDeviceAddress topLevel,
                     const kit::Buffer& hits);

class QueryTracer final : public Tracer {
 public:
  explicit QueryTracer(const kit::Device& device);
  void trace(const kit::Commands& commands, VkDeviceAddress topLevel, const kit::Buffer& hits) const override;

 private:
  /// The shader needs a descriptor even when it is given an address.
  kit::Structure untraced_;
  SceneSet set_;
  kit::ComputePipeline pipeline_;
};

}  // namespace clasp::test
