// What the record passes of all six operations share: inputs, destinations, and the verdict once every record is done.
#include "validation/features/cluster/shaders/command.glsl"
#include "validation/ledger/history.glsl"
#include "validation/engine/set.glsl"
#include "validation/engine/finish.glsl"

layout(buffer_reference, std430, buffer_reference_align = 8) buffer StagedRef { Staged value; };

const uint kPrimitiveTotal = 0u;  // For a move: units of facts.
const uint kVertexTotal = 1u;     // For a move: bytes.

// The uses of Work's counters.
const uint kUnordered = 0u;  // The explicit destinations do not ascend.
const uint kReferenceWordsTaken = 1u;
const uint kUnitsTaken = 2u;
const uint kInputsTaken = 3u;
const uint kOutputsLost = 4u;
const uint kMayRepeat = 6u;  // A cluster may be referred to twice.

/// Returns the number of records.
uint startRecords() { return startLedgerPass() ? RESOLVED.count : 0u; }

bool isReadable(uint index) { return index < RESOLVED.readableRecords; }

/// How many elements of that size a part of scratch memory has room for.
uint capacityOf(uint part, uint elementBytes) {
  return uint(min(uint64_t(RESOLVED.partQuads[part]) * 16u / elementBytes, uint64_t(kNone >> 1u)));
}

/// Takes `count` elements of a part, or returns kNone.
uint takeFrom(uint part, uint elementBytes, uint counter, uint count) {
  uint capacity = capacityOf(part, elementBytes);
  bool mayFit = count <= capacity && WORK.counters[counter] <= capacity;
  uint first = mayFit ? atomicAdd(WORK.counters[counter], count) : kNone;
  return mayFit && first <= capacity - count ? first : kNone;
}

void enterRecord(uint index) {
  currentRecord = index;
  currentClusterId = kNoRecord;
  currentRecordAddress = RESOLVED.address[kRecordArray] + index * strideOf(kRecordArray);
}

/// The 16 bytes of the current record that hold the field.
uvec4 quadWith(Field field) { return loadQuad(currentRecordAddress + quadOffsetOf(field)); }

Staged unstaged() {
  bool allows = operation.op != kOpBottomLevel && hasTrait(kDataAccessAllowed);
  return Staged(uint64_t(0u), 0u, kNone, 0u, 0u, allows ? kAllowsDataAccess : 0u, 0u);
}

bool isStaged(uint index) { return index < capacityOf(kStagedPart, kStagedBytes); }
StagedRef stagedAt(uint index) { return StagedRef(element(RESOLVED.part[kStagedPart], index, kStagedBytes)); }
uint64_t stagedUnit(uint position) { return element(RESOLVED.part[kStagingPart], position, 8u); }

/// Makes room for the facts of the record's object, and returns their position or kNone.
uint stageFacts(uint index, uint units) {
  if (operation.mode == kModeSizes) return kNone;
  uint position = isStaged(index) ? takeFrom(kStagingPart, 8u, kUnitsTaken, units) : kNone;
  if (position == kNone) {
    noteGap(kGapBudget);
  } else {
    stagedAt(index).value.position = position;
    stagedAt(index).value.units = units;
  }
  return position;
}

uint64_t destinationOf(uint index) {
  return loadAddress(RESOLVED.address[kAddressArray] + index * operation.addressStride);
}

bool hasDestinations() { return operation.mode == kModeExplicit && RESOLVED.address[kAddressArray] != 0u; }

/// For every record, readable or not. Returns whether it is.
bool prepareRecord(uint index) {
  // So that a driver that writes nothing to the stand-ins is not taken to have written junk.
  if (hasStandIn(kAddressArray) && RESOLVED.address[kAddressArray] != 0u) {
    storePair(element(RESOLVED.address[kAddressArray], index, 8u), uvec2(0u));
  }
  if (hasStandIn(kSizeArray) && RESOLVED.address[kSizeArray] != 0u) {
    storeWord(element(RESOLVED.address[kSizeArray], index, 4u), 0u);
  }
  if (isStaged(index)) stagedAt(index).value = unstaged();
  if (hasDestinations() && index != 0u && destinationOf(index) <= destinationOf(index - 1u)) {
    if (EARLIER_WORK.counters[kUnordered] == 0u) WORK.counters[kUnordered] = 1u;
  }
  enterRecord(index);
  return isReadable(index);
}

bool touchesResolved(uint operand, uint64_t address, uint64_t bytes) {
  return touchesOperand(operand, RESOLVED.address[operand], RESOLVED.bytes[operand], address, bytes);
}

/// Whether the range overlaps or ends at one of the operands from `first` to `last`. It nearly never does.
bool isNearOperands(uint64_t address, uint64_t bytes, uint first, uint last) {
  uint near = 0u;
  [[unroll]] for (uint operand = first; operand <= last; ++operand) {
    near |= uint(address + bytes - RESOLVED.address[operand] < RESOLVED.bytes[operand] + bytes);
  }
  return near != 0u;
}

/// For memory that the build reads, which must be none that it writes.
void judgeAgainstOutputs(uint subject, uint index, uint64_t address, uint64_t bytes) {
  if (!isNearOperands(address, bytes, 0u, kSizeArray)) return;
  [[dont_unroll]] for (uint operand = 0u; operand <= kSizeArray; ++operand) {
    if (isWritten(operand) && touchesResolved(operand, address, bytes)) {
      blame(kFaultOutputOverlap, packSubject(subject, index, 0u, 0u), address, bytes, operand);
    }
  }
}

/// Explicit destinations have their sizes only after the build, so an input that lies among objects is listed for then.
void judgeInput(uint subject, uint64_t address, uint64_t bytes, uint stride, uint elementBytes, RangeMatch memory) {
  uint64_t extent = packRoom(bytes, stride, elementBytes);
  touch(subject, 0u, 0u, address, extent, false, 0u);
  // The gaps between references may hold outputs, so references.comp judges each element instead.
  if (subject == kReferenceArray && stride != 8u) return;
  judgeAgainstOutputs(subject, 0u, address, bytes);
  if ((memory.flags & kUsageObjectStorage) == 0u || !hasDestinations() || bytes == 0u) return;
  uint position = takeFrom(kInputsPart, kInputBytes, kInputsTaken, 1u);
  if (position == kNone) {
    noteGap(kGapOverflow);
    return;
  }
  uint64_t listed = element(RESOLVED.part[kInputsPart], position, kInputBytes);
  storeAddress(listed, address);
  storeWord(listed + 8u, uint(min(bytes, uint64_t(kNone))));
  storeWord(listed + 12u, currentRecord);
  storeWord(listed + 16u, subject);
}

/// The rest of an input's buffer, as far as judgeInput() would do nothing there for a record that is not sampled.
Stretch quietFrom(uint64_t address, RangeMatch memory) {
  if (!isSolid(memory) || ((memory.flags & kUsageObjectStorage) != 0u && hasDestinations())) return kNowhere;
  uint64_t bytes = memory.room;
  [[unroll]] for (uint operand = 0u; operand <= kSizeArray; ++operand) {
    uint64_t start = RESOLVED.address[operand];
    bytes = address - start < RESOLVED.bytes[operand] ? 0ul : min(bytes, start - address);
  }
  return EARLIER_WORK.watched[1] != 0u && findWatched(address, bytes, false) != kNone ? kNowhere : Stretch(address, bytes);
}

/// For an intact object that the build reads. The caller marks it as read.
void judgeObjectRead(Occupant found, uint subject, uint index) {
  judgeAgainstOutputs(subject, index, found.start, max(found.entry.size, kFingerprintBytes));
  if ((traitsOf(found.entry) & kHasMicromaps) != 0u && !hasTrait(kMicromapsAllowed)) {
    blame(kFaultObjectMicromapFlag, packSubject(subject, index, 0u, 0u), found.start, buildOf(found.entry), 0u);
  }
  touch(subject, index, index, found.start, max(found.entry.size, kFingerprintBytes), false, writerOf(found.entry));
}

bool marksReads() { return operation.mode == kModeExplicit || COMMAND.footprint != 0u; }

Set destinationSet(uint count) {
  return Set(RESOLVED.part[kDestinationSetPart], capacityOf(kDestinationSetPart, 4u), count,
             RESOLVED.address[kAddressArray], operation.addressStride);
}

/// Vulkan states no alignment for these inputs, but Direct3D does.
void judgeInputAlignment(uint subject, uint64_t address, uint stride, uint alignment) {
  if (!isAligned(address | stride, alignment)) blame(kFaultInputAlignment, subject, address, stride, alignment);
}

/// The destination's first `judged` bytes have been through this already.
void judgeAgainstOperands(uint index, uint64_t destination, uint bytes, uint judged) {
  if (!isNearOperands(destination, bytes, kScratchData, kOperandCount - 1u)) return;
  [[dont_unroll]] for (uint operand = kScratchData; operand < kOperandCount; ++operand) {
    if (!touchesResolved(operand, destination, bytes) || touchesResolved(operand, destination, judged)) continue;
    uint64_t scratch = RESOLVED.address[kScratchData];
    uint fault = operand != kScratchData ? kFaultOutputOverlap
                 : destination >= scratch ? kFaultDestinationInScratch
                                          : kFaultAddressesInScratch;
    blame(fault, packSubject(kDestination, index, 0u, 0u), destination, bytes,
          operand == kScratchData ? scratch : uint64_t(operand));
  }
}

/// Before the build only a move's size is known. The others pass 1, and are judged again at their real size.
void judgeDestination(uint index, uint count, uint bytes, bool isEmpty) {
  if (!hasDestinations()) return;
  uint64_t destination = destinationOf(index);
  if (isEmpty && destination == 0u) {
    blame(kFaultEmptyWithoutDestination, packSubject(kDestination, index, 0u, 0u), 0u);
    return;
  }
  RangeMatch match = inspect(destination, bytes, 0u, kUsageObjectStorage);
  if (lacksUsage(match, kUsageObjectStorage)) {
    blame(kFaultDestinationUsage, packSubject(kDestination, index, kFitWrongUsage, kUsageObjectStorage), destination,
          bytes, match.room);
  }
  judgeRange(match, kDestination, index, kUsageObjectStorage, destination, bytes, kFaultDestinationInvalid,
             kFaultDestinationRoom);
  if (match.fit == kFitNone) return;
  if (!isAligned(destination, operation.alignment)) {
    blame(alignmentFault(operation.op, kFaultDestinationAlignment), packSubject(kDestination, index, 0u, 0u),
          destination, operation.alignment, 0u);
  }
  judgeAgainstOperands(index, destination, uint(min(uint64_t(bytes), match.room)), 0u);
  uint other = findInSet(destinationSet(count), destination, index);
  if (other >= kSetFull) return;
  enterRecord(max(index, other));
  blame(kFaultDestinationRepeated, packSubject(kDestination, max(index, other), 0u, 0u), destination, min(index, other), 0u);
}

/// A count may break the device's limit or the input's, and is reported once.
void judgeCount(uint value, uint limit, uint limitFault, uint declared, uint declaredFault) {
  if (value > min(limit, declared)) {
    blame(value > limit ? limitFault : declaredFault, value, value > limit ? limit : declared);
  }
}

/// For the first lane of the last workgroup.
void judgeTriangleTotals() {
  leaveRecord();
  if (total(kPrimitiveTotal) > operation.maxTotalPrimitives) {
    blame(kFaultTotalTriangles, total(kPrimitiveTotal), operation.maxTotalPrimitives);
  }
  if (total(kVertexTotal) > operation.maxTotalVertices) {
    blame(kFaultTotalVertices, total(kVertexTotal), operation.maxTotalVertices);
  }
}

bool judgesTotals() { return laneIndex() == 0u && !groupIsIdle; }

/// For the whole of the last workgroup before the build.
void finishChecks() {
  bool drops = CONTEXT.dropsInvalidBuilds != 0u;
  bool readable = !groupIsIdle && EARLIER_WORK.table != 0u && RESOLVED.readableRecords > 1u;
  saveExcerpt(RESOLVED.address[kRecordArray], readable ? RESOLVED.bytes[kRecordArray] : uint64_t(0u));
  // A dropped build leaves null addresses, and a build that uses one must be dropped too.
  publishFindings(drops, drops && ROOT.anyDropped != 0u ? kFaultReferenceNull : kNone, operation.op == kOpTemplate);
  if (laneIndex() != 0u) return;
  if (!groupIsIdle) {
    WORK.fatal = groupFatal | ARGUMENTS.fatalOnHost;
    if (drops && WORK.fatal != 0u) {
      LIVE_ARGUMENTS.liveCount = 0u;
      ROOT.anyDropped = 1u;
    }
  }
  markChecked();
}
