#version 460
#extension GL_GOOGLE_include_directive : require
// The records of moves.
#include "validation/features/cluster/shaders/records.glsl"
#include "validation/features/cluster/shaders/move_totals.glsl"
#include "validation/engine/items.glsl"

/// Returns the source's units of facts and its size, or zeros if the ledger doesn't know it.
uvec2 judgeSource(uint index) {
  if (operation.kind == kKindNone) return uvec2(0u);
  uint64_t address = loadAddress(currentRecordAddress + byteOffsetOf(kSourceField));
  Occupant found = examine(address, operation.kind, operation.alignment);
  if (!isIntact(found, operation.kind)) {
    blameOccupant(found, kMoveSource, 0u, address, kFaultSourceInvalid,
                  found.state == kFoundObject ? kFaultMoveWrongType : kFaultSourceNotObject, kFaultSourceMissing);
    return uvec2(0u);
  }
  judgeObjectRead(found, kMoveSource, 0u);
  if (marksReads()) markRead(found);
  if (found.entry.size == 0u) noteGap(kGapHistory);
  if (!isStaged(index)) {
    if (operation.mode != kModeSizes) noteGap(kGapBudget);
    return uvec2(0u, found.entry.size);
  }
  stagedAt(index).value = Staged(address, 0u, kNone, found.entry.size, found.entry.origin, traitsOf(found.entry), 0u);
  uint units = unitsOf(found.entry);
  uint position = scaleOf(found.entry) != 0u ? stageFacts(index, units) : kNone;
  if (position != kNone && units != 0u) {
    Item facts = Item(address, scaleOf(found.entry), units, index, 0u, uint[](position, 0u));
    if (!addItems(facts)) stagedAt(index).value.units = kNone;
  }
  return uvec2(units, found.entry.size);
}

void main() {
  uint count = startRecords();
  uint64_t units = 0u;
  uint64_t bytes = 0u;
  uvec2 share = groupShareOf(count);
  for (uint first = share.x; first < share.y; first += min(kGroupSize, share.y - first)) {
    uint index = first + laneIndex();
    beginItems();
    if (laneIndex() < count - first && prepareRecord(index)) {
      uvec2 source = judgeSource(index);
      judgeDestination(index, count, max(source.y, 1u), false);
      units += source.x;
      bytes += source.y;
    }
    endItems();
  }
  if (bytes != 0u) {
    addToTotal(kPrimitiveTotal, units);
    addToTotal(kVertexTotal, bytes);
  }
  if (movesInTwoPasses(operation)) flushGroup(); else finishMove();
}
