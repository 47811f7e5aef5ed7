#include "simulator/trace/parts.h"

#include <algorithm>
#include <array>

#include "simulator/objects/objects.h"

namespace clasp::simulator {
namespace {

constexpr uint32_t kTwoSided = VK_CLUSTER_ACCELERATION_STRUCTURE_GEOMETRY_CULL_DISABLE_BIT_NV << kGeometryFlagsShift;
constexpr uint32_t kOpaque = uint32_t{VK_CLUSTER_ACCELERATION_STRUCTURE_GEOMETRY_OPAQUE_BIT_NV} << kGeometryFlagsShift;
constexpr uint32_t kHitOnce = VK_CLUSTER_ACCELERATION_STRUCTURE_GEOMETRY_NO_DUPLICATE_ANYHIT_INVOCATION_BIT_NV
                              << kGeometryFlagsShift;

/// The runs come with whole geometry words in place of indices.
void formGeometries(PartPlan& part) {
  const auto indexOf = [](const Run& run) { return run.geometryIndex & kGeometryIndexMask; };
  if (!std::ranges::is_sorted(part.runs, {}, indexOf)) std::ranges::stable_sort(part.runs, {}, indexOf);
  uint32_t current = UINT32_MAX;
  for (Run& run : part.runs) {
    const uint32_t word = run.geometryIndex;
    run.geometryIndex = indexOf(run);
    if (run.geometryIndex != current) {
      current = run.geometryIndex;
      part.geometries.resize((current < kMostPositions ? current : part.geometries.size()) + 1);
      part.displacesGeometries = current >= kMostPositions;
      run.geometryEntry = part.geometries.size();
    }
    PartPlan::Geometry& geometry = part.geometries.back();
    if ((word & kOpaque) != 0) geometry.flags |= VK_GEOMETRY_OPAQUE_BIT_KHR;
    // No triangle is harmed by this promise, so it needs no part of its own.
    if ((word & kHitOnce) != 0) geometry.flags |= VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR;
    part.twoSided = (word & kTwoSided) != 0;
    run.firstInPart = part.triangles;
    geometry.triangles += run.count;
    part.triangles += run.count;
  }
}

}  // namespace

std::vector<PartPlan> planParts(std::span<const ClusterFacts> clusters, std::span<const uint32_t>& mixedWords) {
  std::vector<PartPlan> parts(kMostParts);
  const auto add = [&](const ClusterFacts& cluster, uint32_t first, uint32_t count, uint32_t word) {
    PartPlan& part = parts[((word & kOpaque) != 0 ? 1 : 0) + ((word & kTwoSided) != 0 ? 2 : 0)];
    part.runs.push_back({.cluster = cluster.address, .first = first, .count = count, .geometryIndex = word});
  };
  for (const ClusterFacts& cluster : clusters) {
    if (cluster.triangles == 0) continue;
    if ((cluster.traits & kIsMixed) == 0) {
      add(cluster, 0, cluster.triangles, cluster.geometry);
      continue;
    }
    for (uint32_t first = 0, end = 1; first < cluster.triangles; ++end) {
      if (end < cluster.triangles && mixedWords[end] == mixedWords[first]) continue;
      add(cluster, first, end - first, mixedWords[first]);
      first = end;
    }
    mixedWords = mixedWords.subspan(cluster.triangles);
  }
  std::erase_if(parts, [](const PartPlan& part) { return part.runs.empty(); });
  for (PartPlan& part : parts) formGeometries(part);
  return parts;
}

}  // namespace clasp::simulator
