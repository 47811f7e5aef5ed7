// Sorts the triangles of a cluster BLAS into ordinary BLAS and their geometries.
//
// The driver picks the hit group by a geometry's position, so that must be the program's geometry index. Opacity
// belongs to a geometry and culling to an instance, whereas a cluster's triangles each have their own. So each
// combination of the two becomes a BLAS of its own, a part, with an instance of its own.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <vector>

#include "simulator/trace/protocol.h"

namespace clasp::simulator {

inline constexpr uint32_t kMostParts = 4;
/// Geometries with a lower index get that position, after empty ones if need be. The others follow them closely.
inline constexpr uint32_t kMostPositions = 1U << 16;

struct PartPlan {
  struct Geometry {
    uint32_t triangles = 0;
    VkGeometryFlagsKHR flags = 0;
  };

  bool twoSided = false;
  bool displacesGeometries = false;
  uint32_t triangles = 0;
  std::vector<Geometry> geometries;
  /// Without their addresses. `geometryEntry` is 1 more than the position of the geometry that a run starts.
  std::vector<Run> runs;
};

/// Takes a word from the front of `mixedWords` for each triangle of each mixed cluster.
std::vector<PartPlan> planParts(std::span<const ClusterFacts> clusters, std::span<const uint32_t>& mixedWords);

}  // namespace clasp::simulator
