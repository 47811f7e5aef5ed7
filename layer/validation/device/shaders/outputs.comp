#version 460
#extension GL_GOOGLE_include_directive : require
// After the build: judges each object at its real size, and enters it in the ledger. Placing an object sets its start
// bit; settling it clears the older ones inside it. A move's or a BLAS's explicit destinations show their overlaps
// only once all have been placed, so they take a pass for each step, as does a command that sweeps the ledger.
#include "validation/device/shaders/records.glsl"

const bool kPlaces = (kVariant & kPlacePass) != 0u;
const bool kSettles = (kVariant & kSettlePass) != 0u;

struct Output {
  uint64_t address;  // 0 if unknown.
  uint size;         // Likewise.
  bool misplaced;    // It may have been written somewhere that the layer cannot see.
  MovedObject moved;
};

bool wasDropped() { return CONTEXT.dropsInvalidBuilds != 0u && EARLIER_WORK.fatal != 0u; }
bool usesLedger() { return RESOLVED.health != kLedgerLost && operation.kind != kKindNone; }

/// A driver need not write the size array in explicit mode, so a value counts only if it could be true.
Output outputOf(uint index) {
  Output made;
  made.moved.source = 0u;
  if (operation.op == kOpMove && index < COMMAND.recordCapacity) made.moved = movedObject(index).value;
  uint64_t most = operation.op == kOpMove ? operation.maxMovedBytes : operation.resultBytes;
  made.address = RESOLVED.address[kAddressArray] != 0u ? destinationOf(index) : uint64_t(0u);
  made.size =
      RESOLVED.address[kSizeArray] != 0u ? loadWord(RESOLVED.address[kSizeArray] + index * operation.sizeStride) : 0u;
  if (made.size > most) made.size = 0u;
  if (made.moved.source != 0u && made.moved.entry.size != 0u) made.size = made.moved.entry.size;
  uint64_t implicit = RESOLVED.address[kImplicitData];
  bool inside = implicit != 0u && made.address - implicit < most && isAligned(made.address, operation.alignment);
  made.misplaced = RESOLVED.address[kAddressArray] == 0u || made.address != 0u;
  if (operation.mode == kModeImplicit && !inside) made.address = 0u;
  return made;
}

void enterForReport(uint index) {
  if (hasRecords()) enterRecord(index);
}

/// For an object whose start passed before the build.
void judgeExtent(uint index, Output made, RangeMatch memory) {
  bool implicit = operation.mode == kModeImplicit;
  uint64_t scratch = RESOLVED.address[kScratchData];
  if (!implicit && !overlaps(made.address, 1u, scratch, operation.scratchBytes)) {
    judgeAgainstScratch(index, made.address, made.size);
  }
  if (memory.fit >= kFitUndecided ||
      (!implicit && inspect(made.address, 1u, 0u, kUsageObjectStorage).fit != kFitGood)) {
    return;
  }
  judgeRange(memory, implicit ? kImplicitObject : kDestination, index, kUsageObjectStorage, made.address, made.size,
             implicit ? kFaultImplicitMissing : kFaultDestinationInvalid,
             implicit ? kFaultImplicitMissing : kFaultDestinationRoom);
}

void place(uint index, Output made, bool dropped) {
  if (made.address == 0u || (made.size == 0u && !dropped)) {
    // What a build with a fatal finding leaves out is no surprise.
    if (WORK.fatal == 0u) noteGap(kGapOutputs);
    if (made.address == 0u) {
      if (!dropped && (made.misplaced || WORK.fatal == 0u)) atomicMax(COUNTERS.health, kLedgerIncomplete);
      return;
    }
  }
  enterForReport(index);
  bool tracked = usesLedger() && isOnGranule(made.address);
  RangeMatch memory = inspect(made.address, max(made.size, tracked ? kFingerprintBytes : 1u), 0u, kUsageObjectStorage);
  if (made.size != 0u && made.moved.source == 0u) judgeExtent(index, made, memory);
  if (memory.fit == kFitUndecided) atomicMax(COUNTERS.health, kLedgerIncomplete);
  if (memory.fit != kFitGood || !tracked) return;

  uint serial = RESOLVED.serial;
  LedgerEntry entry =
      LedgerEntry(0u, made.size, serial, serial, COMMAND.build, RESOLVED.clock, kNone, fingerprintAt(made.address));
  if (made.moved.source != 0u) {
    // A BLAS holds its clusters' addresses, so a cluster that has moved is as good as new to it.
    if (operation.kind != kKindCluster || made.moved.source == made.address) entry.origin = made.moved.entry.origin;
    entry.facts = made.moved.entry.facts;
  } else if (operation.op != kOpMove && index < COMMAND.recordCapacity) {
    entry.facts = loadWord(element(COMMAND.perRecord, index, 4u));
  }
  recordObject(made.address, entry, dropped ? kKindNone : operation.kind);
}

/// Implicit addresses become 0 and explicit destinations are poisoned, so that builds which use them are dropped too.
void placeDropped(uint index, inout Output made) {
  if (RESOLVED.address[kSizeArray] != 0u) storeWord(RESOLVED.address[kSizeArray] + index * operation.sizeStride, 0u);
  if (operation.mode == kModeImplicit && RESOLVED.address[kAddressArray] != 0u) {
    storeAddress(RESOLVED.address[kAddressArray] + index * operation.addressStride, 0u);
  }
  if (operation.mode != kModeExplicit) made.address = 0u;
  made.size = 0u;
  made.moved.source = 0u;
}

void blameOverlap(uint index, Output made, uint64_t other) {
  enterForReport(index);
  blame(kFaultDestinationsOverlap, packSubject(kDestination, index, 0u, 0u), made.address, made.size, other);
}

/// For small objects, which saves a pass. Ascending destinations can only run into the next; others ask the set about
/// each place inside them where one could start.
void judgeOverlapAtOnce(uint index, uint count, Output made) {
  if (EARLIER_WORK.unordered == 0u) {
    uint64_t next = index + 1u < count ? destinationOf(index + 1u) : uint64_t(0u);
    if (next - made.address < made.size && outputOf(index + 1u).size != 0u) blameOverlap(index, made, next);
    return;
  }
  // Indices have no stated alignment, and are 32-bit words.
  uint step = max(operation.alignment, 4u);
  Set destinations = destinationSet(count);
  [[dont_unroll]] for (uint offset = step; offset < min(made.size, kStripeBytes); offset += step) {
    if (findInSet(destinations, made.address + offset, kNone, false) < kSetFull) {
      blameOverlap(index, made, made.address + offset);
      return;
    }
  }
}

void settle(uint index, Output made, uint64_t from, uint64_t end) {
  bool reported = false;
  for (uint64_t start = nextStart(from, end); start != 0u; start = nextStart(start + 1u, end)) {
    LedgerEntry entry;
    uint slot = findSlot(start);
    if (!loadEntry(slot, start, entry) || entry.placed != RESOLVED.serial) {
      forgetObject(start, slot);
    } else if (!kPlaces && operation.mode == kModeExplicit && !reported) {
      blameOverlap(index, made, start);
      reported = true;
    }
  }
}

void markMoved(MovedObject moved) {
  LedgerEntry entry;
  uint slot = findSlot(moved.source);
  if (loadEntry(slot, moved.source, entry) && entry.placed == moved.entry.placed) {
    storeEntry(slot, moved.source, entry, kindOf(entry) | kMovedBit);
  }
}

/// Forgets the objects of a page that are in no buffer any more.
void sweep(uint page) {
  if (loadWord(pageKeyAddress(page)) <= kVacatedPage) return;
  uint64_t base = loadAddress(element(CONTEXT.pageBases, page, 8u)) << CONTEXT.granuleShift;
  uint64_t end = base + (uint64_t(1u) << (kPageShift + CONTEXT.granuleShift));
  bool anyLive = false;
  for (uint64_t from = base; from < end;) {
    uint64_t start = nextStart(from, end);
    if (start == 0u) break;
    RangeMatch holder = findRange(start, 1u, kRangeBuffer, 0u, kAnyTime);
    if (holder.fit == kFitNone) forgetObject(start, findSlot(start));
    anyLive = anyLive || holder.fit != kFitNone;
    from = start + max(holder.room, uint64_t(1u));
  }
  if (!anyLive) storeWord(pageKeyAddress(page), kVacatedPage);
}

void main() {
  uint count = startPass();
  bool dropped = count != 0u && wasDropped();
  if (operation.mode == kModeSizes && !dropped) count = 0u;
  // A few large objects are settled by many threads each.
  uint stripes = kPlaces || count == 0u ? 1u : clamp(threadCount() / count, 1u, COMMAND.mostStripes);
  for (uint job = threadIndex(); job < count * stripes; job += min(threadCount(), count * stripes - job)) {
    uint index = job / stripes;
    Output made = outputOf(index);
    if (kPlaces && dropped) placeDropped(index, made);
    if (kPlaces) place(index, made, dropped);
    if (!kSettles || dropped || made.address == 0u) continue;
    if (kPlaces && operation.mode == kModeExplicit) judgeOverlapAtOnce(index, count, made);
    if (!usesLedger()) continue;
    uint stripe = max(made.size / stripes + 1u, kStripeBytes);
    uint64_t offset = uint64_t(job % stripes) * stripe;
    if (offset < made.size) {
      settle(index, made, made.address + max(offset, uint64_t(1u)), made.address + min(offset + stripe, made.size));
    }
    if (!kPlaces && offset == 0u && made.moved.source != 0u && !hasTrait(kNoMoveOverlap)) markMoved(made.moved);
  }
  if (!kSettles) {
    flushGroup();
    return;
  }
  // No page is claimed in a pass that only settles, so none can be vacated under a thread that wants it.
  for (uint i = threadIndex(); !kPlaces && !groupIsContended && i < RESOLVED.sweepCount; i += threadCount()) {
    sweep((RESOLVED.sweepFirst + i) % CONTEXT.pageCount);
  }
  if (isLastGroup(kAfterBuild)) finishCommand();
}
