// The extension's enumerations and a command's six addresses, for the host and for shaders.
#ifndef CLASP_SCHEMA_OPERATIONS_H
#define CLASP_SCHEMA_OPERATIONS_H

#include "base/shared.h"

CLASP_SHARED_BEGIN(clasp::schema)

const uint32_t kOpMove = 0u;
const uint32_t kOpBottomLevel = 1u;
const uint32_t kOpCluster = 2u;
const uint32_t kOpTemplate = 3u;
const uint32_t kOpInstantiate = 4u;
const uint32_t kOpGetIndices = 5u;

const uint32_t kModeImplicit = 0u;
const uint32_t kModeExplicit = 1u;
const uint32_t kModeSizes = 2u;

const uint32_t kKindBottomLevel = 0u;
const uint32_t kKindCluster = 1u;
const uint32_t kKindTemplate = 2u;

// How a vertex's components are stored, as far as shaders can decode them.
const uint32_t kComponentOther = 0u;
const uint32_t kComponentFloat = 1u;
const uint32_t kComponentHalf = 2u;
const uint32_t kComponentSnorm16 = 3u;

// In the order of their address resolution bits.
const uint32_t kImplicitData = 0u;
const uint32_t kScratchData = 1u;
const uint32_t kAddressArray = 2u;
const uint32_t kSizeArray = 3u;
const uint32_t kRecordArray = 4u;
const uint32_t kCountWord = 5u;
const uint32_t kOperandCount = 6u;

CLASP_SHARED_END

#endif
