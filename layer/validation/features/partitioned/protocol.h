// What passes between the host and the shaders that check a partitioned TLAS build.
#ifndef CLASP_VALIDATION_FEATURES_PARTITIONED_PROTOCOL_H
#define CLASP_VALIDATION_FEATURES_PARTITIONED_PROTOCOL_H

#include "validation/engine/extents.h"
#include "validation/engine/protocol.h"
#include "validation/features/partitioned/records.h"

CLASP_SHARED_BEGIN(clasp::validation)

// A build's five addresses.
const uint32_t kSourceData = 0u;
const uint32_t kDestinationData = 1u;
const uint32_t kOwnScratch = 2u;
const uint32_t kList = 3u;
const uint32_t kListCount = 4u;
const uint32_t kMemberCount = 5u;

// The ledger keeps a row of facts for the TLAS, and then one for each index, which a slot and a partition share. So no
// row moves when the counts change.
const uint32_t kRowUnits = 4u;
const uint32_t kRowBytes = 32u;
const uint32_t kPartitionedStripeBytes = 32768u;

// The variants of slots.comp.
const uint32_t kRecordPass = 0u;
const uint32_t kSurveyPass = 1u;

// The variants of dump.comp.
const uint32_t kChoosePass = 0u;
const uint32_t kCopyPass = 1u;

struct PartitionedArguments {
  uint64_t address[kMemberCount];
  uint64_t bytes[kMemberCount];  // That the host knows the build to need. 0 if it has rejected the address.
  uint64_t topLevels;
  uint64_t dumpArea;
  uint32_t slots;
  uint32_t partitions;
  uint32_t mostInPartition;
  uint32_t mostInGlobal;
  uint32_t flags;
  uint32_t translates;
  uint32_t topLevelSlot;
  uint32_t fatalOnHost;
  uint32_t dumps;
  uint32_t liveCount;  // Written by shaders. It replaces the program's count when invalid builds are dropped.
};

CLASP_SHARED uint32_t subjectOfMember(uint32_t member) { return kPartitionedSource + member; }

/// The rule that an address breaks if it is not in a buffer with memory, or if that buffer ends too soon.
CLASP_SHARED uint32_t memberFault(uint32_t member, uint32_t fit) {
  const bool tooShort = fit == kFitTooShort;
  if (member == kSourceData) return kFaultPartitionedSourceInvalid;
  if (member == kDestinationData)
    return tooShort ? kFaultPartitionedDestinationRoom : kFaultPartitionedDestinationInvalid;
  if (member == kOwnScratch) return tooShort ? kFaultPartitionedScratchRoom : kFaultPartitionedScratchInvalid;
  return member != kList ? kFaultListCountInvalid : tooShort ? kFaultListRoom : kFaultListInvalid;
}

CLASP_SHARED_END

#endif
