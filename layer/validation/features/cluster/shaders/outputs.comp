#version 460
#extension GL_GOOGLE_include_directive : require
// After the build: judges each object at its real size, and tells the ledger all that the build has written.
#include "validation/features/cluster/shaders/records.glsl"
#include "validation/ledger/writing.glsl"

// What a build writes.
const uint kObjects = 0u;
const uint kAddressElements = 1u;
const uint kSizeElements = 2u;
const uint kScratch = 3u;
const uint kRestOfImplicit = 4u;

struct Output {
  uint64_t address;  // 0 if unknown.
  uint size;         // Likewise.
  bool misplaced;    // It may have been written somewhere that the layer cannot see.
  Staged staged;
};

bool dropped;

uint64_t mostBytes() { return operation.op == kOpMove ? operation.maxMovedBytes : operation.resultBytes; }
uint64_t sizeSlot(uint index) { return RESOLVED.address[kSizeArray] + index * operation.sizeStride; }
uint64_t addressSlot(uint index) { return RESOLVED.address[kAddressArray] + index * operation.addressStride; }

/// A driver need not write the size array in explicit mode, so a value counts only if it could be true.
uint sizeOf(uint index) {
  uint size = operation.op == kOpMove && isStaged(index) ? stagedAt(index).value.size : 0u;
  if (size != 0u || RESOLVED.address[kSizeArray] == 0u) return size;
  size = loadWord(sizeSlot(index));
  return size <= mostBytes() ? size : 0u;
}

Output outputOf(uint index) {
  Output made;
  made.staged = isStaged(index) ? stagedAt(index).value : unstaged();
  made.address = RESOLVED.address[kAddressArray] != 0u ? destinationOf(index) : uint64_t(0u);
  made.size = sizeOf(index);
  uint64_t implicit = RESOLVED.address[kImplicitData];
  bool inside = implicit != 0u && made.address - implicit < mostBytes() && isAligned(made.address, operation.alignment);
  made.misplaced = RESOLVED.address[kAddressArray] == 0u || made.address != 0u;
  if (operation.mode == kModeImplicit && !inside) made.address = 0u;
  return made;
}

/// Implicit addresses become 0 and explicit destinations are poisoned, so that builds which use them are dropped too.
void dropOutput(uint index, inout Output made) {
  if (RESOLVED.address[kSizeArray] != 0u) storeWord(sizeSlot(index), 0u);
  if (operation.mode == kModeImplicit && RESOLVED.address[kAddressArray] != 0u) storeAddress(addressSlot(index), 0u);
  if (operation.mode != kModeExplicit) made.address = 0u;
  made.size = 0u;
  made.staged = unstaged();
}

void noteMissing(Output made) {
  // What a build with a fatal finding leaves out is no surprise.
  bool faulty = EARLIER_WORK.fatal != 0u || (operation.mode == kModeExplicit && !made.misplaced);
  noteGap(faulty ? kGapSkipped : kGapOutputs);
  bool lost = made.address == 0u && (made.misplaced || (!faulty && operation.mode == kModeImplicit));
  if (lost && !dropped) WORK.counters[kOutputsLost] = 1u;
}

/// For an object whose size was not known before the build.
void judgeExtent(uint index, Output made, RangeMatch memory) {
  bool implicit = operation.mode == kModeImplicit;
  if (!implicit && memory.fit != kFitNone) {
    judgeAgainstOperands(index, made.address, uint(min(uint64_t(made.size), memory.room)), 1u);
  }
  // An implicit destination that is too short has been reported as that.
  bool reported = implicit && RESOLVED.bytes[kImplicitData] < extentOf(kImplicitData, 0u);
  if (memory.fit >= kFitUndecided || reported || (!implicit && inspect(made.address, 1u, 0u, 0u).fit != kFitGood)) return;
  judgeRange(memory, implicit ? kImplicitObject : kDestination, index, kUsageObjectStorage, made.address, made.size,
             implicit ? kFaultImplicitMissing : kFaultDestinationInvalid,
             implicit ? kFaultImplicitMissing : kFaultDestinationRoom);
}

/// Ascending destinations can only run into the next. Others ask the set about each place where one could start.
void judgeOverlapOfDestinations(uint index, uint count, Output made, Stripe stripe) {
  uint64_t other = 0u;
  if (EARLIER_WORK.counters[kUnordered] == 0u) {
    uint64_t next = index + 1u < count && stripe.from == stripe.start ? destinationOf(index + 1u) : uint64_t(0u);
    if (next - made.address < made.size && sizeOf(index + 1u) != 0u) other = next;
  } else {
    // Indices have no stated alignment, and are 32-bit words.
    uint step = max(operation.alignment, 4u);
    Set destinations = destinationSet(count);
    uint64_t first = max(stripe.from - stripe.start + step - 1u & ~uint64_t(step - 1u), uint64_t(step));
    [[dont_unroll]] for (uint64_t at = made.address + first; at < stripe.end && other == 0u; at += step) {
      if (findInSet(destinations, at, kNone) < kSetFull) other = at;
    }
  }
  if (other != 0u) blame(kFaultDestinationsOverlap, packSubject(kDestination, index, 0u, 0u), made.address, made.size, other);
}

/// Judges one stripe of an object, and says how it goes into the ledger. False if it has nothing to write.
bool planObject(uint index, uint count, uint part, uint partShift, out Output made, inout Stripe stripe, out uvec2 units) {
  made = outputOf(index);
  if (dropped && part == 0u) dropOutput(index, made);
  if (part == 0u && (made.address == 0u || (made.size == 0u && !dropped))) noteMissing(made);
  uint length = max((made.size >> partShift) + 1u, kStripeBytes);
  uint64_t offset = uint64_t(part) * length;
  if (made.address == 0u || (part != 0u && (dropped || offset >= made.size))) return false;

  if (isReadable(index)) enterRecord(index); else leaveRecord();
  bool isObject = operation.kind != kKindNone && isOnGranule(made.address);
  uint size = max(made.size, isObject ? kFingerprintBytes : 1u);
  RangeMatch memory = inspectObject(made.address, size, kAnyTime);
  if (part == 0u && made.size != 0u && made.staged.source == 0u) judgeExtent(index, made, memory);
  if (memory.fit == kFitNone) return false;
  if (lacksUsage(memory, kUsageObjectStorage) && STATUS.misplaced == 0u) STATUS.misplaced = 1u;

  stripe.start = made.address;
  stripe.from = made.address + offset;
  stripe.end = made.address + min(min(offset + length, uint64_t(size)), memory.room);
  if (operation.mode == kModeExplicit && made.size != 0u) judgeOverlapOfDestinations(index, count, made, stripe);
  stripe.effect = isObject && memory.fit == kFitGood ? kReplaces : kKills;
  stripe.size = size;
  stripe.array = arrayFor(dropped ? kKindNone : operation.kind, made.size);
  if (stripe.effect == kKills && operation.kind != kKindNone && part == 0u) doubt(made.address, 1u);
  units = uvec2(0u);
  if (made.staged.units != kNone) {
    uint share = made.staged.units / ((size - 1u) / length + 1u) + 1u;
    units = min(uvec2(part, part + 1u) * share, made.staged.units);
  }
  return true;
}

void enterObject(Output made, uvec4 bytes, Stripe stripe, uvec2 units) {
  uint kind = dropped ? kKindNone : operation.kind;
  uint scale = made.staged.units != kNone ? scaleFor(made.address, made.size, made.staged.units) : 0u;
  if (made.size != 0u) learnLook(bytes, kind);
  // A BLAS holds its clusters' addresses, so a cluster that has moved is as good as new to it.
  bool keepsOrigin = made.staged.source != 0u && (kind != kKindCluster || made.staged.source == made.address);
  uint traits = made.staged.traits & kEntryTraits;
  if (kind == kKindCluster && (withLacks(traits) & ~EARLIER_ROOT.clusterTraits) != 0u) {
    atomicOr(ROOT.clusterTraits, withLacks(traits));
  }
  Entry entry = Entry(0u, made.size, keepsOrigin ? made.staged.origin : VIEW.serial, COMMAND.number | traits << kNumberBits, 0u,
                      shapeOf(kind, scale, scale != 0u ? made.staged.units : 0u), fingerprintOf(bytes), 0u);
  uint64_t facts = element(RESOLVED.part[kStagingPart], made.staged.position, 8u);
  if (enter(stripe, entry) && (scale == 0u || storeUnits(made.address, scale, units.x, units.y, facts))) return;
  noteGap(kGapBudget);
  doubt(made.address, 1u);
}

/// A stripe of scratch memory or of an implicit destination. One with no objects costs little however long it is.
uint64_t stripeLengthFor(uint64_t bytes) { return max(bytes >> findMSB(threadCount()), uint64_t(kStripeBytes)); }
uint stripesOf(uint64_t bytes) { return uint(min((bytes + kStripeBytes - 1u) / kStripeBytes, uint64_t(2u * threadCount()))); }

uint jobsFor(uint what, uint count, uint partShift) {
  if (what == kObjects) return operation.mode != kModeSizes || dropped ? count << partShift : 0u;
  if (dropped) return 0u;
  if (what == kScratch) return stripesOf(RESOLVED.bytes[kScratchData]);
  if (what == kRestOfImplicit) return operation.op == kOpBottomLevel ? stripesOf(RESOLVED.bytes[kImplicitData]) : 0u;
  uint operand = what == kAddressElements ? kAddressArray : kSizeArray;
  return isWritten(operand) && (RESOLVED.amongObjects >> operand & 1u) != 0u ? count : 0u;
}

void planOtherWrite(uint what, uint job, inout Stripe stripe) {
  if (what <= kSizeElements) {
    stripe.start = stripe.from = what == kAddressElements ? addressSlot(job) : sizeSlot(job);
    stripe.end = stripe.start + (what == kAddressElements ? 8u : 4u);
  } else {
    uint operand = what == kScratch ? kScratchData : kImplicitData;
    stripe.start = RESOLVED.address[operand];
    uint64_t length = stripeLengthFor(RESOLVED.bytes[operand]);
    stripe.from = stripe.start + job * length;
    stripe.end = min(stripe.from + length, stripe.start + RESOLVED.bytes[operand]);
  }
  stripe.effect = what == kRestOfImplicit ? kLeavesOver : kKills;
  stripe.killer = killerFor(COMMAND.number, what == kScratch ? kByScratch : kByOutputArray);
}

/// An object's job is one of its 2^partShift stripes.
void doJob(uint what, uint job, uint count, uint partShift) {
  uint index = job >> partShift;
  uint part = job - (index << partShift);
  Stripe stripe;
  stripe.killer = killerFor(COMMAND.number, kByObject);
  Output made;
  uvec2 units;
  if (what != kObjects) {
    planOtherWrite(what, job, stripe);
    if (stripe.from >= stripe.end) return;
  } else if (!planObject(index, count, part, partShift, made, stripe, units)) {
    return;
  }
  // Loaded early, so that this wait for memory overlaps the ledger's.
  uvec4 bytes = uvec4(0u);
  if (stripe.effect == kReplaces) bytes = loadAlignedQuad(perLane(made.address));
  uint64_t ownInput = overwrite(stripe);
  // The rest is in the footprint as operands, and is of interest only for the objects that it has killed.
  bool unlisted = what == kObjects && (operation.mode == kModeExplicit || operation.op == kOpMove);
  if (!dropped && (unlisted || stripe.lastUser != 0u)) {
    uint subject = what == kObjects ? (operation.mode == kModeExplicit ? kDestination : kImplicitObject)
                   : what == kScratch ? kScratchData : what == kAddressElements ? kAddressArray : kSizeArray;
    touch(subject, index, unlisted ? part : kNone, stripe.from, stripe.end - stripe.from, true, stripe.lastUser);
  }
  if (what != kObjects) return;
  if (ownInput != 0u && operation.op != kOpMove && operation.mode == kModeExplicit && !dropped) {
    blame(kFaultOwnObjectOverwritten, packSubject(kDestination, index, 0u, 0u), made.address, made.size, ownInput);
  }
  if (stripe.effect == kReplaces) enterObject(made, bytes, stripe, units);
}

void main() {
  uint count = startWritingPass() ? RESOLVED.count : 0u;
  dropped = count != 0u && CONTEXT.dropsInvalidBuilds != 0u && EARLIER_WORK.fatal != 0u;
  // A few large objects get many threads each.
  uint partShift = count != 0u ? findMSB(clamp(threadCount() / count, 1u, ARGUMENTS.mostStripes)) : 0u;
  uint place = threadIndex();
  // One loop for all, because drivers inline every call of overwrite().
  [[dont_unroll]] for (uint what = kObjects; what <= kRestOfImplicit && count != 0u; ++what) {
    uint jobs = jobsFor(what, count, partShift);
    [[dont_unroll]] for (Turns turns = turnsOf(jobs, place); turns.left != 0u; turns = nextTurn(turns)) {
      doJob(what, turns.job, count, partShift);
    }
    // The next jobs begin with the workgroups that had none.
    uint busy = (min(jobs, threadCount()) + kGroupSize - 1u) / kGroupSize * kGroupSize;
    place = (place + threadCount() - busy) % threadCount();
  }
  if (!endWritingPass(kAfterBuild)) return;
  if (laneIndex() == 0u) {
    if (count != 0u && WORK.counters[kOutputsLost] != 0u) {
      uint64_t implicit = RESOLVED.address[kImplicitData];
      doubt(implicit, implicit != 0u && mostBytes() != 0u ? mostBytes() : ~uint64_t(0u));
    }
    reportToHost();
  }
  if ((ARGUMENTS.checksInputs | ARGUMENTS.dumps) == 0u) finishCommand();
}
