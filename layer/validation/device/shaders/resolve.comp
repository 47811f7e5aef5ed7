#version 460
#extension GL_GOOGLE_include_directive : require
// A command's first pass: follows its indirections, reads its count, and applies the rules of its six operands.
// Variant 1 is for TLAS builds and traces, whose own arguments are for Khronos' layer to judge.
#include "validation/device/shaders/check.glsl"

shared uint64_t groupTable;
shared uint groupRecords;
shared uint groupSalt;
shared uint groupWarmth;
shared uint64_t groupAddresses[kOperandCount];

/// Returns 0 unless the operand can be used.
uint64_t resolveOperand(uint operand, uint count, out bool absent) {
  uint64_t address = operation.address[operand];
  absent = false;
  if (isIgnored(operand)) return 0u;
  if (isIndirect(operand)) {
    if (!judgeSlot(operand)) return 0u;
    address = loadAddress(address);
  }
  absent = address == 0u;
  return judgeTarget(operand, address, count) ? address : uint64_t(0u);
}

/// The build must get a count even when the layer cannot prove it readable. It would read the same words itself.
uint countAsTheBuildReadsIt() {
  uint64_t address = operation.address[kCountWord];
  if (isIndirect(kCountWord)) address = packUint2x32(uvec2(loadBytes(address, 4u), loadBytes(address + 4u, 4u)));
  return address != 0u ? min(loadBytes(address, 4u), operation.maxCount) : operation.maxCount;
}

void resolveCount(uint64_t address, bool absent) {
  uint count = address != 0u ? loadWord(address) : absent ? operation.maxCount : 0u;
  if (count > operation.maxCount) blame(kFaultCountClamped, count, operation.maxCount, address, 0u);
  groupRecords = min(count, operation.maxCount);
  LIVE_COMMAND.liveCount = groupRecords;
  if (address != 0u || absent) return;
  atomicMax(COUNTERS.health, kLedgerIncomplete);
  bool rejected =
      WORK.counts[kFaultCountInvalid] + WORK.counts[kFaultCountUsage] + WORK.counts[kFaultCountAlignment] != 0u;
  if (CONTEXT.dropsInvalidBuilds != 0u && !rejected && COMMAND.fatalOnHost == 0u) {
    LIVE_COMMAND.liveCount = countAsTheBuildReadsIt();
  }
}

/// The searches that follow go level by level, and would wait for memory at each. Here all levels load at once.
void warmTable() {
  uint64_t address = operation.address[laneIndex() % kOperandCount];
  uint levels = tableWord(kTableLevels);
  for (uint skipped = 0u; skipped < laneIndex() / kOperandCount; ++skipped) levels &= levels - 1u;
  if (levels == 0u) return;
  uint level = findLSB(levels);
  uint link = tableWord(headWord(address >> cellShift(level), level, tableWord(kTableBucketShift)));
  atomicOr(groupWarmth, tableRange(link).next);
}

/// The count first, since the arrays' extents depend on it; then the other operands, a lane each.
void resolveOperands() {
  warmTable();
  uint operand = laneIndex();
  [[dont_unroll]] for (uint round = 0u; round < 2u; ++round) {
    bool due = round == 0u ? operand == kCountWord : operand < kCountWord && groupRecords != 0u;
    if (due && operation.maxCount != 0u) {
      bool absent;
      groupAddresses[operand] = resolveOperand(operand, groupRecords, absent);
      if (round == 0u) resolveCount(groupAddresses[operand], absent);
    }
    barrier();
  }
  if (operand >= kOperandCount || operand == kScratchData) return;
  uint64_t scratch = groupAddresses[kScratchData];
  if (groupAddresses[operand] != 0u && scratch != 0u) {
    judgeScratchOverlap(operand, groupAddresses[operand], extentOf(operand, groupRecords), scratch);
  }
}

void resolveInstances() {
  if (laneIndex() != 0u || operation.op != kOpTopLevel) return;
  uint64_t instances = operation.address[kRecordArray];
  uint64_t bytes = operation.maxCount * operation.recordStride;
  bool readable = isAligned(instances, 4u) && inspect(instances, bytes, 0u, 0u).fit == kFitGood;
  if (readable) groupRecords = operation.maxCount;
  groupAddresses[kRecordArray] = instances;
  bool known = groupRecords == operation.maxCount;
  if (!known) noteGap(kGapTopLevel);
  storeWord(element(CONTEXT.topLevels, COMMAND.subject, 4u), known ? kTopLevelPlain : kTopLevelUnknown);
}

/// Destroying a buffer leaves entries that nothing will overwrite, so later commands go over the ledger a part each.
void planSweep(inout Resolved resolved) {
  uint releases = TableRootRef(CONTEXT.tableRoot).root.releases;
  uint owed = releases != COUNTERS.releasesSeen ? CONTEXT.pageCount : COUNTERS.sweepOwed;
  if (owed == 0u) return;
  resolved.sweepFirst = COUNTERS.sweepCursor;
  resolved.sweepCount = min(owed, COMMAND.sweepThreads * kSweepPagesPerThread);
  COUNTERS.releasesSeen = releases;
  COUNTERS.sweepOwed = owed - resolved.sweepCount;
  COUNTERS.sweepCursor = (resolved.sweepFirst + resolved.sweepCount) % CONTEXT.pageCount;
}

void storeResolved() {
  Resolved resolved;
  resolved.table = table;
  for (uint i = 0u; i < kOperandCount; ++i) resolved.address[i] = groupAddresses[i];
  if (COMMAND.ownAddresses != 0u) resolved.address[kAddressArray] = COMMAND.ownAddresses;
  if (COMMAND.ownSizes != 0u) resolved.address[kSizeArray] = COMMAND.ownSizes;
  resolved.count = groupRecords;
  resolved.clock = TableRootRef(CONTEXT.tableRoot).root.clock;
  resolved.sparseEdits = sparseEditsSeen;
  resolved.health = max(CONTEXT.health, COUNTERS.health);
  resolved.salt = groupSalt;
  resolved.sweepFirst = resolved.sweepCount = 0u;
  bool writesObjects = kVariant == 0u && operation.mode != kModeSizes && groupRecords != 0u;
  resolved.serial = writesObjects ? atomicAdd(COUNTERS.serial, 1u) + 1u : COUNTERS.serial;
  if (COMMAND.sweepThreads != 0u && table != 0u && resolved.health != kLedgerLost) planSweep(resolved);
  WORK.resolved = resolved;

  uint checked = resolved.address[kRecordArray] != 0u ? groupRecords : 0u;
  PROGRESS.count = groupRecords;
  PROGRESS.records = atomicAdd(LIVE_COMMAND.sums.records, checked) + checked;
}

void main() {
  bool uncontended = startGroup();
  uint lane = laneIndex();
  if (lane == 0u) {
    groupTable = enterTable(TableRootRef(CONTEXT.tableRoot));
    groupRecords = 0u;
    if (uncontended) WORK.items = WORK.setWords = WORK.findings = WORK.fatal = WORK.unordered = 0u;
  }
  // On a lane that runs beside the first, not after it.
  if (lane == kGroupSize - 1u) {
    // Reversed, so that executions close in time differ in the top bits, which no member of a set has.
    groupSalt = bitfieldReverse(atomicAdd(COUNTERS.executions, 1u)) ^ 0x5A17C3E9u;
    PROGRESS.started = atomicAdd(LIVE_COMMAND.sums.started, 1u) + 1u;
  }
  if (lane < kOperandCount) groupAddresses[lane] = 0u;
  if (uncontended) {
    for (uint fault = lane; fault < kDeviceFaultCount; fault += kGroupSize) WORK.counts[fault] = 0u;
    if (lane < kDeviceGapCount) WORK.gaps[lane] = 0u;
    if (lane < 4u) WORK.totals[lane] = 0u;
  }
  groupMemoryBarrier();
  barrier();
  table = groupTable;
  sparseEditsSeen = TableRootRef(CONTEXT.tableRoot).root.sparseEdits;

  if (uncontended && table != 0u) {
    if (kVariant == 0u) resolveOperands(); else resolveInstances();
  } else if (lane == 0u) {
    COUNTERS.health = kLedgerLost;
    if (uncontended) noteGap(kGapUnreadable);
    bool needsCount = kVariant == 0u && CONTEXT.dropsInvalidBuilds != 0u && COMMAND.fatalOnHost == 0u;
    if (needsCount && operation.maxCount != 0u) LIVE_COMMAND.liveCount = countAsTheBuildReadsIt();
  }
  flushGroup();
  if (uncontended && lane == 0u) storeResolved();
}
