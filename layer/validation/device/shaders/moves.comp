#version 460
#extension GL_GOOGLE_include_directive : require
// The records of moves. With noMoveOverlap, variant 1 follows, once every source is known.
#include "validation/device/shaders/records.glsl"

/// Returns the source's size, or 0 if the ledger doesn't know it.
uint judgeSource(uint index, uint count) {
  uint64_t address = loadAddress(currentRecordAddress);
  RangeMatch memory = inspect(address, kFingerprintBytes, 0u, 0u);
  if (!judgeRange(memory, kMoveSource, 0u, 0u, address, kFingerprintBytes, kFaultSourceInvalid, kFaultSourceInvalid)) {
    return 0u;
  }
  if (operation.kind == kKindNone) return 0u;
  Occupant found = examine(address, memory, operation.kind, operation.alignment, true);
  if (!isIntact(found, operation.kind)) {
    uint fault = found.state == kFoundObject ? kFaultMoveWrongType : kFaultSourceNotObject;
    blameOccupant(found, kMoveSource, 0u, address, fault, kFaultSourceMissing);
    return 0u;
  }
  if (found.entry.size == 0u) noteGap(kGapHistory);
  if (index < COMMAND.recordCapacity) {
    movedObject(index).value = MovedObject(address, found.entry);
    if (hasTrait(kNoMoveOverlap) && operation.mode == kModeExplicit) {
      findInSet(slotSet(count), found.slot, found.slot, true);
    }
  } else if (operation.mode != kModeSizes) {
    noteGap(kGapOverflow);
  }
  return found.entry.size;
}

/// Looks among the objects that the destination would overwrite for one that is a source.
void judgeExplicitOverlap(uint index, uint count, uint size) {
  uint64_t destination = destinationOf(index);
  if (destination == 0u) return;
  uint64_t end = destination + min(size, kLongestScan);
  uint64_t start = previousStart(destination);
  for (uint64_t from = destination + 1u;; from = start + 1u) {
    LedgerEntry entry;
    uint slot = start != 0u ? findSlot(start) : kNone;
    if (loadEntry(slot, start, entry) && overlaps(destination, size, start, entry.size) &&
        findInSet(slotSet(count), slot, slot, false) < kSetFull) {
      blame(kFaultMoveOverlap, packSubject(kDestination, index, 0u, 0u), destination, size, start);
      return;
    }
    start = nextStart(max(from, destination + 1u), end);
    if (start == 0u) return;
  }
}

void judgeOverlap(uint index, uint count) {
  MovedObject moved = movedObject(index).value;
  uint64_t implicit = RESOLVED.address[kImplicitData];
  if (moved.source == 0u) return;
  if (operation.mode == kModeExplicit) {
    if (RESOLVED.address[kAddressArray] != 0u) judgeExplicitOverlap(index, count, moved.entry.size);
  } else if (implicit != 0u && overlaps(implicit, total(kPrimitiveTotal), moved.source, moved.entry.size)) {
    blame(kFaultMoveOverlap, subjectOf(kImplicitData), implicit, total(kPrimitiveTotal), moved.source);
  }
}

/// Objects that the ledger doesn't know add nothing to the total, so it can only be too small.
void judgeBytesMoved() {
  leaveRecord();
  uint64_t bytes = total(kPrimitiveTotal);
  if (bytes > operation.maxMovedBytes && operation.mode != kModeSizes) {
    blame(kFaultMovedBytes, bytes, operation.maxMovedBytes);
  }
  uint64_t implicit = RESOLVED.address[kImplicitData];
  if (implicit == 0u || bytes == 0u) return;
  judgeRange(inspect(implicit, bytes, 0u, kUsageObjectStorage), subjectOf(kImplicitData), 0u, kUsageObjectStorage,
             implicit, bytes, kFaultImplicitMissing, kFaultMoveRoom);
  uint64_t scratch = RESOLVED.address[kScratchData];
  if (scratch != 0u) judgeScratchOverlap(kImplicitData, implicit, bytes, scratch);
}

void main() {
  uint count = startPass();
  uint64_t bytes = 0u;
  for (uint index = threadIndex(); index < count; index += min(threadCount(), count - index)) {
    enterRecord(index);
    if (kVariant == 1u) {
      if (index < COMMAND.recordCapacity) judgeOverlap(index, count);
      continue;
    }
    clearOwnOutputs(index);
    if (index < COMMAND.recordCapacity) movedObject(index).value.source = 0u;
    if (!hasRecords()) continue;
    uint size = judgeSource(index, count);
    judgeDestination(index, count, max(size, 1u));
    bytes += size;
  }
  if (bytes != 0u) addToTotal(kPrimitiveTotal, bytes);
  if (kVariant == 0u && hasTrait(kNoMoveOverlap) && operation.mode != kModeSizes) {
    flushGroup();
  } else if (isLastGroup(kBeforeBuild)) {
    if (judgesTotals()) judgeBytesMoved();
    finishChecks();
  }
}
