#version 460
#extension GL_GOOGLE_include_directive : require
// A command's first pass: follows its indirections, reads its count, and applies the rules of its six operands.
#include "validation/features/cluster/shaders/command.glsl"

layout(buffer_reference, std430, buffer_reference_align = 16) buffer ResolvedRef { Resolved value; };

#define RESOLVING ResolvedRef(workAddress + kOwnWorkOffset).value

shared uint groupRecords;
shared uint groupWarmth;
shared uint groupAmongObjects;
shared uint64_t groupAddresses[kOperandCount];
shared uint64_t groupBytes[kOperandCount];
shared uint64_t groupParts[kPartCount];
shared uint64_t groupScratch;
shared uint64_t groupScratchBytes;

/// Returns whether the operand is absent, as opposed to usable or unusable.
bool resolveOperand(uint operand, uint count) {
  uint64_t address = operation.address[operand];
  if (isIgnored(operand)) return false;
  if (isIndirect(operand)) {
    if (!judgeSlot(operand)) return false;
    address = loadAddress(address);
  }
  Verdict verdict = judgeTarget(operand, address, count);
  if (verdict.usable) {
    groupAddresses[operand] = address;
    groupBytes[operand] = verdict.bytes;
    if ((verdict.flags & kUsageObjectStorage) != 0u) atomicOr(groupAmongObjects, 1u << operand);
  }
  return address == 0u;
}

/// The build must get a count even when the layer cannot prove it readable. It would read the same words itself.
uint countAsTheBuildReadsIt() {
  uint64_t address = operation.address[kCountWord];
  if (isIndirect(kCountWord)) address = packUint2x32(uvec2(loadBytes(address, 4u), loadBytes(address + 4u, 4u)));
  return address != 0u ? min(loadBytes(address, 4u), operation.maxCount) : operation.maxCount;
}

/// For a build whose count the layer cannot read, and whose outputs it therefore cannot follow.
void loseCount(bool rejected) {
  bool drops = CONTEXT.dropsInvalidBuilds != 0u;
  bool executes = !drops || (!rejected && ARGUMENTS.fatalOnHost == 0u);
  LIVE_ARGUMENTS.liveCount = drops && executes ? countAsTheBuildReadsIt() : 0u;
  if (!executes || operation.mode == kModeSizes || groupIsIdle) return;
  uint64_t most = operation.op == kOpMove ? operation.maxMovedBytes : operation.resultBytes;
  bool confined = operation.mode == kModeImplicit && !isIndirect(kImplicitData) && most != 0u;
  doubt(operation.address[kImplicitData], confined ? most : ~uint64_t(0u));
}

/// Returns whether the count is known.
bool resolveCount(bool absent) {
  uint64_t address = groupAddresses[kCountWord];
  uint count = address != 0u ? loadWord(address) : absent ? operation.maxCount : 0u;
  if (count > operation.maxCount) blame(kFaultCountClamped, count, operation.maxCount, address, 0u);
  LIVE_ARGUMENTS.liveCount = groupRecords = min(count, operation.maxCount);
  return address != 0u || absent;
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

/// The count first, since the arrays' extents depend on it; then the other operands, a lane each; then each pair.
/// Returns false on the count's lane if the count is unknown.
bool resolveOperands() {
  warmTable();
  uint lane = laneIndex();
  bool counted = true;
  [[dont_unroll]] for (uint round = 0u; round < 2u; ++round) {
    bool due = round == 0u ? lane == kCountWord : lane < kCountWord && groupRecords != 0u;
    if (due && operation.maxCount != 0u) {
      bool absent = resolveOperand(lane, groupRecords);
      if (round == 0u) counted = resolveCount(absent);
    }
    barrier();
  }
  uint first = lane / kOperandCount;
  uint second = lane % kOperandCount;
  if (first < second) {
    judgeOverlap(first, groupAddresses[first], groupBytes[first], second, groupAddresses[second], groupBytes[second]);
  } else if (first == second && isIndirect(first) && !isIgnored(first)) {
    uint64_t slot = operation.address[first];
    for (uint written = 0u; written <= kSizeArray; ++written) {
      if (isWritten(written) && touchesOperand(written, groupAddresses[written], groupBytes[written], slot, 8u)) {
        blame(kFaultOutputOverlap, first, slot, 8u, written);
      }
    }
  }
  return counted;
}

/// If it does not all fit, the parts that grow with the declared totals share what is left.
void shareOutScratch() {
  uint64_t next = groupScratch;
  uint64_t left = groupScratchBytes;
  uint64_t wanted = 0u;
  for (uint part = 0u; part < kPartCount; ++part) wanted += groupParts[part];
  [[dont_unroll]] for (uint part = 0u; part < kPartCount; ++part) {
    uint64_t bytes = groupParts[part];
    if (wanted > left && bytes > left / 2u) bytes = part <= kOwnSizesPart ? 0u : left / 2u & ~uint64_t(kPartAlignment - 1u);
    RESOLVING.part[part] = next;
    RESOLVING.partQuads[part] = uint(bytes / 16u);
    if (part <= kOwnSizesPart && hasStandIn(kAddressArray + part)) {
      groupAddresses[kAddressArray + part] = bytes != 0u ? next : uint64_t(0u);
      if (bytes == 0u && groupRecords != 0u) noteGap(kGapBudget);
    }
    if (part == kItemsPart) {
      WORK.items = next;
      WORK.itemCapacity = uint(bytes / kItemBytes);
    }
    wanted -= groupParts[part];
    left -= bytes;
    next += bytes;
  }
}

void storeResolved() {
  shareOutScratch();
  for (uint i = 0u; i < kOperandCount; ++i) {
    RESOLVING.address[i] = groupAddresses[i];
    RESOLVING.bytes[i] = groupBytes[i];
  }
  uint64_t bytes = groupBytes[kRecordArray];
  uint readable = bytes == extentOf(kRecordArray, groupRecords) ? groupRecords : 0u;
  if (readable == 0u && bytes >= recordBytes(operation.op) && (bytes | strideOf(kRecordArray)) >> 32u == 0u) {
    readable = (uint(bytes) - recordBytes(operation.op)) / uint(strideOf(kRecordArray)) + 1u;
  }
  if (readable != groupRecords) noteGaps(kGapSkipped, groupRecords - readable);
  sampleFrom(groupRecords);
  RESOLVING.count = groupRecords;
  RESOLVING.readableRecords = readable;
  RESOLVING.amongObjects = groupAmongObjects;
  RESOLVING.findingsBefore = LIVE_COMMAND.sums.findings;
  RESOLVING.capture = kNone;
  PROGRESS.count = groupRecords;
  PROGRESS.records = atomicAdd(LIVE_COMMAND.sums.records, readable) + readable;
}

/// A lane for each operand, and one for each pointer slot.
void touchOperands() {
  uint operand = laneIndex() % kOperandCount;
  bool isSlot = laneIndex() >= kOperandCount;
  uint64_t bytes = groupBytes[operand];
  if (isSlot) bytes = isIndirect(operand) && !isIgnored(operand) && (groupRecords != 0u || operand == kCountWord) ? 8u : 0u;
  if (laneIndex() >= 2u * kOperandCount || COMMAND.footprint == 0u || bytes == 0u) return;
  uint element = isSlot ? 0u : elementBytes(operand);
  // A stride too large to pack leaves the first element.
  uint64_t extent = element == 0u ? bytes : strideOf(operand) >> 16u != 0u ? element : packRoom(bytes, strideOf(operand), element);
  uint what = isSlot ? operand : subjectOf(operand) | (isWritten(operand) ? kTouchWrites : 0u);
  if (!isSlot && operand == kSizeArray && operation.mode == kModeExplicit) what |= kTouchDisputed;
  claimTouch(kFirstOperandTouch + laneIndex(),
             Touch(isSlot ? operation.address[operand] : groupAddresses[operand], extent, what, kNoRecord, 0u, 0u));
}

void main() {
  uint lane = laneIndex();
  if (lane < kOperandCount) groupAddresses[lane] = groupBytes[lane] = 0u;
  if (lane == 0u) groupRecords = groupAmongObjects = 0u;
  bool runs = beginCommand();
  ledgerAddress = CONTEXT.ledger;
  // On lanes that run beside the others, not after them.
  if (runs && lane == kGroupSize - 1u) beginLedger();
  if (lane == kGroupSize / 2u) groupScratch = scratchOf(groupScratchBytes);
  bool counted = runs ? resolveOperands() : lane != kCountWord;
  if (!counted && operation.maxCount != 0u) {
    if (runs) noteGap(kGapSkipped);
    loseCount(runs && WORK.counts[kFaultCountInvalid] + WORK.counts[kFaultCountAlignment] != 0u);
  }
  if (runs) touchOperands();
  if (lane < kPartCount) {
    groupParts[lane] = partBytes(lane, operation, ARGUMENTS.standIns, ARGUMENTS.checksInputs, groupRecords);
  }
  barrier();
  if (lane == 0u) {
    if (runs) storeResolved();
    LIVE_ARGUMENTS.standInSlots[0] = groupAddresses[kAddressArray];
    LIVE_ARGUMENTS.standInSlots[1] = groupAddresses[kSizeArray];
  }
  flushGroup();
}
