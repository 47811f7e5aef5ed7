// The rules for all that a move writes, for whichever of its two passes is the last.

/// Objects that the ledger doesn't know add nothing to the total, so it can only be too small.
void judgeBytesMoved() {
  leaveRecord();
  uint64_t bytes = total(kVertexTotal);
  if (bytes > operation.maxMovedBytes && operation.mode != kModeSizes) {
    blame(kFaultMovedBytes, bytes, operation.maxMovedBytes);
  }
  if (bytes == 0u || RESOLVED.address[kImplicitData] == 0u) return;
  uint64_t implicit = RESOLVED.address[kImplicitData];
  RangeMatch memory = inspect(implicit, bytes, 0u, kUsageObjectStorage);
  judgeRange(memory, subjectOf(kImplicitData), 0u, kUsageObjectStorage, implicit, bytes, kFaultImplicitMissing,
             kFaultMoveRoom);
  [[dont_unroll]] for (uint other = kScratchData; other < kOperandCount; ++other) {
    judgeOverlap(kImplicitData, implicit, min(bytes, memory.room), other, RESOLVED.address[other], RESOLVED.bytes[other]);
  }
}

void finishMove() {
  if (!isLastGroup(kBeforeBuild)) return;
  if (judgesTotals()) judgeBytesMoved();
  finishChecks();
}
