#include "simulator/cluster/sizes.h"

#include <algorithm>

#include "base/os/os.h"
#include "simulator/cluster/vertex_formats.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

/// `largest` is one worst-case object, and `total` all of them before alignment.
void setResultBytes(Job& job, uint64_t largest, uint64_t total) {
  const uint64_t alignment = job.alignment;
  const uint64_t one = alignUp(largest, alignment);
  const uint64_t padded = alignUp(total + job.maxCount * (alignment - 1), alignment);
  const bool productFits = job.maxCount == 0 || one <= padded / job.maxCount;
  job.resultBytes = job.mode == kModeExplicit ? one : productFits ? one * job.maxCount : padded;
}

void planMove(Job& job, const VkClusterAccelerationStructureMoveObjectsInputNV& input, const Limits& limits) {
  job.movedType = bitsOf(input.type);
  job.alignment = job.movedType == kKindCluster    ? limits.clusterByteAlignment
                  : job.movedType == kKindTemplate ? limits.clusterTemplateByteAlignment
                                                   : limits.clusterBottomLevelByteAlignment;
  job.resultBytes = input.maxMovedBytes;
  const uint64_t staged = kPayloadOffset + payloadBytesOf({.magic = kObjectMagic + job.movedType,
                                                           .primitives = limits.maxTrianglesPerCluster,
                                                           .vertices = limits.maxVerticesPerCluster,
                                                           .traits = kHasGeometries | kHasShape});
  const bool isBounded = job.movedType != kKindBottomLevel;
  job.scratchBytes += isBounded ? std::min(input.maxMovedBytes, staged * job.maxCount) : input.maxMovedBytes;
}

void planBottomLevel(Job& job, const VkClusterAccelerationStructureClustersBottomLevelInputNV& input,
                     const Limits& limits) {
  job.alignment = limits.clusterBottomLevelByteAlignment;
  job.maxPrimitives = input.maxClusterCountPerAccelerationStructure;
  setResultBytes(job, bottomLevelBytes(1, job.maxPrimitives),
                 bottomLevelBytes(job.maxCount, input.maxTotalClusterCount));
  // Programs that size one scratch buffer for the BLAS alone get by on RTX cards, so a reference outweighs a cluster.
  job.scratchBytes += uint64_t{2} * kEntryBytes * input.maxTotalClusterCount;
}

void planTriangles(Job& job, uint32_t op, const VkClusterAccelerationStructureTriangleClusterInputNV& input,
                   const Limits& limits) {
  job.maxPrimitives = std::min(input.maxClusterTriangleCount, limits.maxTrianglesPerCluster);
  job.maxVertices = std::min(input.maxClusterVertexCount, limits.maxVerticesPerCluster);
  job.minTruncatedBits = input.minPositionTruncateBitCount;
  job.severalGeometries = input.maxClusterUniqueGeometryCount > 1 ? 1 : 0;
  job.vertexFormat = describeVertices(bitsOf(input.vertexFormat));
  if (op == kOpTemplate) {
    job.alignment = limits.clusterTemplateByteAlignment;
    setResultBytes(job, templateBytes(1, job.maxPrimitives) + templateExtraBytes(job.maxPrimitives, job.maxVertices),
                   templateBytes(job.maxCount, input.maxTotalTriangleCount) +
                       templateExtraBytes(input.maxTotalTriangleCount, input.maxTotalVertexCount));
  } else if (op == kOpGetIndices) {
    job.alignment = sizeof(uint32_t);
    setResultBytes(job, indexBytes(job.maxPrimitives), indexBytes(input.maxTotalTriangleCount));
  } else {
    job.alignment = limits.clusterByteAlignment;
    const bool micromaps = job.micromaps != 0;
    setResultBytes(job,
                   clusterBytes(1, job.maxPrimitives, job.maxVertices, job.minTruncatedBits, micromaps) +
                       job.severalGeometries * geometryBytes(job.maxPrimitives),
                   clusterBytes(job.maxCount, input.maxTotalTriangleCount, input.maxTotalVertexCount,
                                job.minTruncatedBits, micromaps) +
                       job.severalGeometries * geometryBytes(input.maxTotalTriangleCount));
  }
}

}  // namespace

std::optional<Job> planJob(const VkClusterAccelerationStructureInputInfoNV& input, const Limits& limits) {
  const uint32_t op = bitsOf(input.opType);
  Job job = {};
  job.mode = bitsOf(input.opMode);
  job.maxCount = input.maxAccelerationStructureCount;
  job.micromaps = input.flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_CLUSTER_OPACITY_MICROMAPS_BIT_NV;
  job.buildFlags = input.flags;
  job.recordBytes = recordBytes(op);
  job.scratchBytes = stagingOffset(job.maxCount);
  if (job.mode > kModeSizes) return std::nullopt;

  if (op == kOpMove && os::canRead(input.opInput.pMoveObjects)) {
    planMove(job, *input.opInput.pMoveObjects, limits);
  } else if (op == kOpBottomLevel && os::canRead(input.opInput.pClustersBottomLevel)) {
    planBottomLevel(job, *input.opInput.pClustersBottomLevel, limits);
  } else if (op >= kOpCluster && op <= kOpGetIndices && os::canRead(input.opInput.pTriangleClusters)) {
    planTriangles(job, op, *input.opInput.pTriangleClusters, limits);
  } else {
    return std::nullopt;
  }
  if (job.mode == kModeSizes) job.resultBytes = 0;
  job.scratchBytes = job.maxCount == 0 ? 0 : alignUp<uint64_t>(job.scratchBytes, limits.clusterScratchByteAlignment);
  return job;
}

}  // namespace clasp::simulator
