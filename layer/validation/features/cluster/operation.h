// A cluster command as plain numbers, for the host and for shaders.
#ifndef CLASP_VALIDATION_FEATURES_CLUSTER_OPERATION_H
#define CLASP_VALIDATION_FEATURES_CLUSTER_OPERATION_H

#include "validation/engine/extents.h"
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
