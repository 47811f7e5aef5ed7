// A cluster command as plain numbers, for the host and for shaders.
#ifndef CLASP_VALIDATION_RULES_OPERATION_H
#define CLASP_VALIDATION_RULES_OPERATION_H

#include "validation/report/faults.h"

CLASP_SHARED_BEGIN(clasp::validation)

// The values of VkClusterAccelerationStructureOpTypeNV, then the other commands that are checked on the device.
const uint32_t kOpMove = 0u;
const uint32_t kOpBottomLevel = 1u;
const uint32_t kOpCluster = 2u;
const uint32_t kOpTemplate = 3u;
const uint32_t kOpInstantiate = 4u;
const uint32_t kOpGetIndices = 5u;
const uint32_t kOpTopLevel = 6u;
const uint32_t kOpTrace = 7u;

const uint32_t kModeImplicit = 0u;
const uint32_t kModeExplicit = 1u;
const uint32_t kModeSizes = 2u;

// The values of VkClusterAccelerationStructureTypeNV.
const uint32_t kKindBottomLevel = 0u;
const uint32_t kKindCluster = 1u;
const uint32_t kKindTemplate = 2u;
const uint32_t kKindNone = 3u;

// How a vertex's components are stored, as far as the bounds check can decode them.
const uint32_t kComponentOther = 0u;
const uint32_t kComponentFloat = 1u;
const uint32_t kComponentHalf = 2u;
const uint32_t kComponentSnorm16 = 3u;

const uint32_t kSizesKnown = 1u;  // The input passed its checks, and the driver was asked for its sizes.
const uint32_t kMoveScratchInUpdateSize = 2u;
const uint32_t kNoMoveOverlap = 4u;
const uint32_t kMicromapsAllowed = 8u;
const uint32_t kArrayOfPointers = 16u;

struct Operation {
  uint64_t address[kOperandCount];
  uint64_t addressStride;
  uint64_t sizeStride;
  uint64_t recordStride;  // As given, so 0 means packed.
  uint64_t scratchBytes;
  uint64_t resultBytes;
  uint64_t maxMovedBytes;
  uint32_t op;
  uint32_t mode;
  uint32_t indirect;
  uint32_t traits;
  uint32_t maxCount;
  uint32_t kind;       // Of the objects written.
  uint32_t alignment;  // Of the objects written.
  uint32_t scratchAlignment;
  uint32_t maxPrimitives;  // Triangles in a cluster, or references in a BLAS.
  uint32_t maxTotalPrimitives;
  uint32_t maxVertices;
  uint32_t maxTotalVertices;
  uint32_t maxGeometryIndex;
  uint32_t maxGeometries;
  uint32_t minTruncatedBits;
  uint32_t vertexFormat;
  uint32_t vertexBytes;  // Of a position. 0 if the format was rejected.
  uint32_t packedVertexBytes;
  uint32_t componentBytes;
  uint32_t componentType;
};

CLASP_SHARED uint32_t recordBytes(uint32_t op) {
  if (op == kOpCluster) return 64u;
  if (op == kOpTemplate) return 72u;
  if (op == kOpInstantiate) return 32u;
  return op == kOpBottomLevel ? 16u : 8u;
}

/// From the first element's start to the last one's end, saturating. A region's own `size` is never trusted.
CLASP_SHARED uint64_t arrayBytes(uint32_t count, uint64_t stride, uint32_t elementBytes) {
  if (count <= 1u) return uint64_t(count) * elementBytes;
  return (stride >> 32u) != 0u ? ~uint64_t(0u) : (count - 1u) * stride + elementBytes;
}

CLASP_SHARED bool overlaps(uint64_t first, uint64_t firstBytes, uint64_t second, uint64_t secondBytes) {
  return firstBytes != 0u && secondBytes != 0u && (first - second < secondBytes || second - first < firstBytes);
}

/// The rule that a misaligned destination breaks. Only the three cluster operations have one of their own.
CLASP_SHARED uint32_t alignmentFault(uint32_t op, uint32_t otherwise) {
  if (op == kOpCluster) return kFaultClusterAlignment;
  if (op == kOpTemplate) return kFaultTemplateAlignment;
  return op == kOpInstantiate ? kFaultInstanceAlignment : otherwise;
}

CLASP_SHARED_END

#endif
