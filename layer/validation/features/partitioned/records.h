// Where each member of the partitioned extension's records is, in bytes, for the host and for shaders.
#ifndef CLASP_VALIDATION_FEATURES_PARTITIONED_RECORDS_H
#define CLASP_VALIDATION_FEATURES_PARTITIONED_RECORDS_H

#include "base/shared.h"

CLASP_SHARED_BEGIN(clasp::validation)

const uint32_t kWrites = 0u;
const uint32_t kUpdates = 1u;
const uint32_t kTranslations = 2u;
const uint32_t kArgumentTypes = 3u;

const uint32_t kListEntryBytes = 24u;
const uint32_t kArgCountOffset = 4u;
const uint32_t kArgDataOffset = 8u;
const uint32_t kArgStrideOffset = 16u;

const uint32_t kWriteBoxOffset = 48u;
const uint32_t kWriteMaskOffset = 76u;
const uint32_t kWriteHitGroupOffset = 80u;
const uint32_t kWriteFlagsOffset = 84u;
const uint32_t kWriteSlotOffset = 88u;
const uint32_t kWritePartitionOffset = 92u;
const uint32_t kWriteStructureOffset = 96u;

const uint32_t kUpdateHitGroupOffset = 4u;
const uint32_t kUpdateStructureOffset = 8u;

const uint32_t kBothOpacityFlags = 0xCu;
const uint32_t kExplicitBoxFlag = 0x10u;
const uint32_t kDefinedInstanceFlags = 0x1Fu;
const uint32_t kGlobalPartition = 0xFFFFFFFFu;
const uint32_t kStructureAlignment = 256u;

CLASP_SHARED uint32_t argumentBytes(uint32_t type) { return type == kWrites ? 104u : 16u; }

CLASP_SHARED_END

#endif
