// Where each member of a record is, for the host and for shaders. conformance.cpp compares it with Vulkan's structures.
#ifndef CLASP_SCHEMA_RECORDS_H
#define CLASP_SCHEMA_RECORDS_H

#include "schema/operations.h"

CLASP_SHARED_BEGIN(clasp::schema)

/// In bits. A field of up to 32 bits lies in one word, and one of 64 in two.
struct Field {
  uint32_t offset;
  uint32_t width;
};

// A cluster's record. A template's is the same, with the box after it.
CLASP_SHARED_CONSTANT Field kClusterIdField = {0u, 32u};
CLASP_SHARED_CONSTANT Field kClusterFlagsField = {32u, 32u};
CLASP_SHARED_CONSTANT Field kTriangleCountField = {64u, 9u};
CLASP_SHARED_CONSTANT Field kVertexCountField = {73u, 9u};
CLASP_SHARED_CONSTANT Field kTruncatedBitsField = {82u, 6u};
CLASP_SHARED_CONSTANT Field kIndexTypeField = {88u, 4u};
CLASP_SHARED_CONSTANT Field kMicromapIndexTypeField = {92u, 4u};
CLASP_SHARED_CONSTANT Field kBaseGeometryField = {96u, 32u};
CLASP_SHARED_CONSTANT Field kIndexStrideField = {128u, 16u};
CLASP_SHARED_CONSTANT Field kVertexStrideField = {144u, 16u};
CLASP_SHARED_CONSTANT Field kGeometryStrideField = {160u, 16u};
CLASP_SHARED_CONSTANT Field kMicromapIndexStrideField = {176u, 16u};
CLASP_SHARED_CONSTANT Field kIndexBufferField = {192u, 64u};
CLASP_SHARED_CONSTANT Field kVertexBufferField = {256u, 64u};
CLASP_SHARED_CONSTANT Field kGeometryBufferField = {320u, 64u};
CLASP_SHARED_CONSTANT Field kMicromapArrayField = {384u, 64u};
CLASP_SHARED_CONSTANT Field kMicromapIndexBufferField = {448u, 64u};
CLASP_SHARED_CONSTANT Field kBoundsLimitField = {512u, 64u};

// A word of geometry index and flags.
CLASP_SHARED_CONSTANT Field kGeometryIndexField = {0u, 24u};
CLASP_SHARED_CONSTANT Field kGeometryReservedField = {24u, 5u};
CLASP_SHARED_CONSTANT Field kGeometryFlagsField = {29u, 3u};

// An instantiation's record.
CLASP_SHARED_CONSTANT Field kClusterIdOffsetField = {0u, 32u};
CLASP_SHARED_CONSTANT Field kGeometryOffsetField = {32u, 24u};
CLASP_SHARED_CONSTANT Field kInstantiateReservedField = {56u, 8u};
CLASP_SHARED_CONSTANT Field kTemplateAddressField = {64u, 64u};
CLASP_SHARED_CONSTANT Field kVertexStartField = {128u, 64u};
CLASP_SHARED_CONSTANT Field kVertexStartStrideField = {192u, 64u};

// A BLAS's record.
CLASP_SHARED_CONSTANT Field kReferenceCountField = {0u, 32u};
CLASP_SHARED_CONSTANT Field kReferenceStrideField = {32u, 32u};
CLASP_SHARED_CONSTANT Field kReferencesField = {64u, 64u};

// The record of a move, or of a request for indices.
CLASP_SHARED_CONSTANT Field kSourceField = {0u, 64u};

// A TLAS instance.
CLASP_SHARED_CONSTANT Field kInstanceMaskField = {408u, 8u};
CLASP_SHARED_CONSTANT Field kInstanceFlagsField = {440u, 8u};
CLASP_SHARED_CONSTANT Field kInstanceReferenceField = {448u, 64u};
const uint32_t kInstanceBytes = 64u;
const uint32_t kInstanceDisablesMicromaps = 0x20u;

CLASP_SHARED uint32_t recordBytes(uint32_t op) {
  if (op == kOpCluster) return 64u;
  if (op == kOpTemplate) return 72u;
  if (op == kOpInstantiate) return 32u;
  return op == kOpBottomLevel ? 16u : 8u;
}

CLASP_SHARED_END

#endif
