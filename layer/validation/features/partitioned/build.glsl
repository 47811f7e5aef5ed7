// What every pass of a partitioned build starts from: its arguments, its plan, and the rows of its slots.
#include "validation/ledger/ledger.glsl"
#include "validation/ledger/history.glsl"
#include "validation/engine/finish.glsl"
#include "validation/features/partitioned/protocol.h"

// What the first pass works out for the others.
struct Plan {
  uint64_t arguments[kArgumentTypes];
  uint64_t source;
  uint strides[kArgumentTypes];
  uint counts[kArgumentTypes];  // 0 unless they can be read.
  uint unreadable;
  uint operations;
  uint scale;        // Of the destination's rows, or 0 if it has none.
  uint sourceScale;  // Likewise.
  uint sourceSlots;
  uint sourceRow[8];
  uint usable;  // A bit for each member.
  uint isSteady;     // It is in place, with the same counts.
  uint isDisturbed;  // A BLAS may have died since the source's were looked at.
  uint findingsBefore;
  uint capture;
};

// The words of a slot's row.
const uint kSlotLow = 0u;  // Its BLAS's address, whose low byte holds the flags below.
const uint kSlotHigh = 1u;
const uint kSlotOrigin = 2u;  // Of its BLAS, or 0 if the ledger does not follow that.
const uint kSlotPartition = 3u;
const uint kSlotMark = 4u;  // The serial of the last build that named it, above a bit for each type of operation.
// Those of the first row.
const uint kOwnSlots = 0u;
const uint kOwnPartitions = 1u;
const uint kLookedAt = 2u;
const uint kClockThen = 3u;
const uint kClusterSlots = 4u;
const uint kIsUncertain = 5u;  // A slot that seems unwritten may have been written unseen.
// Those of a partition. The global one has the first row's.
const uint kOccupants = 6u;
const uint kTranslationMark = 7u;

const uint kWritten = 1u;
const uint kOccupies = 2u;
const uint kHasBox = 4u;
const uint kUpdatable = 8u;
const uint kVisible = 16u;
const uint kHoldsClusters = 32u;

// The uses of Work's counters.
const uint kClusterSlotsAdded = 0u;
const uint kRowsLost = 1u;

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer ArgumentsRef { PartitionedArguments value; };
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer LiveArgumentsRef { PartitionedArguments value; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer PlanRef { Plan value; };
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer LivePlanRef { Plan value; };
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer RowRef { uint words[8]; };

#define ARGUMENTS ArgumentsRef(commandAddress + kOwnArgumentsOffset).value
#define LIVE_ARGUMENTS LiveArgumentsRef(commandAddress + kOwnArgumentsOffset).value
#define PLAN PlanRef(workAddress + kOwnWorkOffset).value
#define LIVE_PLAN LivePlanRef(workAddress + kOwnWorkOffset).value

uint rowCount() { return max(ARGUMENTS.slots, ARGUMENTS.partitions); }
bool isUsable(uint member) { return (PLAN.usable >> member & 1u) != 0u; }

/// `index` is kGlobalPartition for the first row. 0 if the ledger has no such row.
uint64_t rowOf(uint index) {
  return PLAN.scale != 0u ? placeOfUnit(ARGUMENTS.address[kDestinationData], PLAN.scale, kRowUnits * (index + 1u), false) : uint64_t(0u);
}

bool isPartition(uint index) { return index < ARGUMENTS.partitions || index == kGlobalPartition; }
