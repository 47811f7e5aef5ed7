#version 460
#extension GL_GOOGLE_include_directive : require
// Once every operation is applied: the partitions' capacity, the clusters of the slots' BLAS, and the verdict.
#include "validation/features/partitioned/build.glsl"
#include "validation/engine/items.glsl"
#include "validation/ledger/members.glsl"

void judgeMember(Item item, uint index) {
  uint64_t address;
  Occupant found;
  if (isMemberIntact(item, index, address, found)) return;
  // A program may still mend a slot that it has left alone.
  bool kept = item.notes[1] == kArgumentTypes;
  blameOccupant(found, kSlotMember, item.record, address, kept ? kFaultKeptGone : kFaultSlotMemberGone,
                kept ? kFaultKeptStale : kFaultSlotMemberStale, kFaultObjectMissing);
}

void judgeCapacity(uint index) {
  uint64_t row = rowOf(index);
  uint occupants = row != 0u ? RowRef(row).words[kOccupants] : 0u;
  uint most = index == kGlobalPartition ? ARGUMENTS.mostInGlobal : ARGUMENTS.mostInPartition;
  if (occupants > most) blame(index == kGlobalPartition ? kFaultGlobalFull : kFaultPartitionFull, index, occupants, most, 0u);
}

/// After a dropped build, the rows say what it would have written.
void conclude(bool dropped) {
  uint clusters = (PLAN.isSteady != 0u ? PLAN.sourceRow[kClusterSlots] : 0u) + WORK.counters[kClusterSlotsAdded];
  bool uncertain = PLAN.sourceRow[kIsUncertain] != 0u || WORK.counters[kRowsLost] != 0u || PLAN.scale == 0u;
  if (WORK.counters[kRowsLost] != 0u) atomicAdd(WORK.gaps[kGapBudget], 1u);
  uint64_t first = rowOf(kGlobalPartition);
  if (first != 0u) {
    storeQuad(first, uvec4(dropped ? 0u : ARGUMENTS.slots, ARGUMENTS.partitions, VIEW.serial, VIEW.clock));
    RowRef(first).words[kClusterSlots] = clusters;
    RowRef(first).words[kIsUncertain] = uint(uncertain || dropped);
  }
  uint content = clusters != 0u && !dropped ? kTopLevelClusters : uncertain ? kTopLevelUnknown : kTopLevelPlain;
  TableRef(ARGUMENTS.topLevels).value.slots[ARGUMENTS.topLevelSlot] =
      TopLevel(ARGUMENTS.address[kDestinationData], 0u, 0u, content, 0u, 0u, 0u, VIEW.serial, COMMAND.number);
}

void main() {
  bool runs = startLedgerPass();
  uint items = runs ? itemCount() : 0u;
  Tour tour = tourOf(items);
  for (uint i = tour.first; i < tour.end; i += tour.itemStep) {
    Item item = itemAt(i).value;
    for (uint offset = tour.offset; offset < lengthOf(item); offset += tour.lanes) judgeMember(item, item.first + offset);
  }
  uint rows = runs && PLAN.scale != 0u ? ARGUMENTS.partitions + 1u : 0u;
  for (uint row = threadIndex(); row < rows; row += threadCount()) judgeCapacity(row - 1u);
  if (runs && threadIndex() == 0u && PLAN.counts[kTranslations] != 0u && ARGUMENTS.translates == 0u) {
    blame(kFaultTranslationDisabled, PLAN.counts[kTranslations], 0u);
  }
  if (!isLastGroup(kBeforeBuild)) return;
  bool drops = CONTEXT.dropsInvalidBuilds != 0u;
  publishFindings(drops, kNone, false);
  if (laneIndex() != 0u) return;
  bool dropped = drops && runs && (groupFatal | ARGUMENTS.fatalOnHost) != 0u;
  if (dropped) LIVE_ARGUMENTS.liveCount = 0u;
  if (runs) conclude(dropped);
  markChecked();
}
