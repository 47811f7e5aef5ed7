// A cluster command as plain numbers, for the host and for shaders.
#ifndef CLASP_VALIDATION_FEATURES_CLUSTER_OPERATION_H
#define CLASP_VALIDATION_FEATURES_CLUSTER_OPERATION_H

#include "validation/report/faults.h"

CLASP_SHARED_BEGIN(clasp::validation)

const uint32_t kSizesKnown = 1u;  // The input passed its checks, and the driver was asked for its sizes.
const uint32_t kMoveScratchInUpdateSize = 2u;
const uint32_t kNoMoveOverlap = 4u;
const uint32_t kMicromapsAllowed = 8u;
const uint32_t kDataAccessAllowed = 16u;
const uint32_t kKeepsIndices = 32u;  // Templates leave their indices in the ledger, for dumps.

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
  uint32_t flags;
  uint32_t padding;
};

/// From the first element's start to the last one's end, saturating. A region's own `size` is never trusted.
CLASP_SHARED uint64_t arrayBytes(uint32_t count, uint64_t stride, uint32_t elementBytes) {
  if (count <= 1u) return uint64_t(count) * elementBytes;
  return (stride >> 32u) != 0u ? ~uint64_t(0u) : (count - 1u) * stride + elementBytes;
}

CLASP_SHARED bool overlaps(uint64_t first, uint64_t firstBytes, uint64_t second, uint64_t secondBytes) {
  return firstBytes != 0u && secondBytes != 0u && (first - second < secondBytes || second - first < firstBytes);
}

/// Whether a range touches an element of an array, rather than only the gaps. An element size of 0 means no gaps.
CLASP_SHARED bool touches(uint64_t array, uint64_t extent, uint64_t stride, uint32_t elementBytes, uint64_t start,
                          uint64_t bytes) {
  if (!overlaps(array, extent, start, bytes)) return false;
  if (elementBytes == 0u || start <= array || extent <= elementBytes) return true;
  if (((start - array) | stride) >> 32u != 0u) return bytes >= stride;
  uint32_t into = uint32_t(start - array) % uint32_t(stride);
  return into < elementBytes || into + bytes > stride;
}

// What the host has blamed an operand for, so that the device does not say it again: a bit for each, shifted by these.
const uint32_t kBlamedForAddress = 0u;
const uint32_t kBlamedForUsage = 8u;
const uint32_t kBlamedForOverlap = 16u;
const uint32_t kBlamedForAlignment = 24u;

/// The rule that a misaligned destination breaks. Only the three cluster operations have one of their own.
CLASP_SHARED uint32_t alignmentFault(uint32_t op, uint32_t otherwise) {
  if (op == kOpCluster) return kFaultClusterAlignment;
  if (op == kOpTemplate) return kFaultTemplateAlignment;
  return op == kOpInstantiate ? kFaultInstanceAlignment : otherwise;
}

CLASP_SHARED_END

#endif
