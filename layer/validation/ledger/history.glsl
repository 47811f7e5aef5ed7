// Asks the ledger whether an address holds the object that a command takes it for. It never guesses: whatever the
// ledger cannot vouch for is "unknown", and is counted instead of reported.

struct Occupant {
  uint state;
  uint ownKind;  // Of the last object that started at the very address, or kNone.
  uint64_t start;
  uint64_t cell;
  Entry entry;
  RangeMatch memory;
};

bool isIntact(Occupant found, uint kind) { return found.state == kFoundObject && kindOf(found.entry) == kind; }

// The rest of the buffer in which this thread last found room for an object.
Stretch objectMemory = kNowhere;
uint objectMemoryFlags;
uint objectMemorySince;

/// As inspectAsOf(), but with no search if the place is in the same buffer as the last.
RangeMatch inspectObject(uint64_t address, uint bytes, uint bornBy) {
  if (holds(objectMemory, address, bytes) && objectMemorySince <= bornBy) {
    return RangeMatch(objectMemory.bytes - (address - objectMemory.start), kFitGood, objectMemoryFlags, objectMemorySince, 0u);
  }
  RangeMatch memory = inspectAsOf(address, bytes, 0u, kUsageObjectStorage, bornBy);
  if (isSolid(memory) && !lacksUsage(memory, kUsageObjectStorage)) {
    objectMemory = Stretch(address, memory.room);
    objectMemoryFlags = memory.flags;
    objectMemorySince = memory.since;
  }
  return memory;
}

/// Only memory that was already there when an object was written can still hold it. Returns whether that is gone.
bool findMemoryOf(inout Occupant found) {
  bool released = false;
  [[dont_unroll]] for (bool asThen = found.cell != 0u;; asThen = false) {
    bool whole = asThen && isAlive(found.entry) && kindOf(found.entry) != kKindOrdinary;
    // Which of two aliases answers decides how old the memory seems, and that must not depend on earlier records.
    if (!whole) objectMemory = kNowhere;
    found.memory = inspectObject(found.start, max(whole ? found.entry.size : 0u, kFingerprintBytes),
                                 asThen ? found.entry.clock : kAnyTime);
    if (!asThen || found.memory.fit >= kFitUndecided) break;
    released = true;
  }
  return released;
}

/// A live object that covers the address, or that killed the one there, says more than the dead entry does.
void preferLiveNeighbour(inout Occupant found) {
  uint64_t address = found.start;
  bool killed = found.state == kFoundKilled;
  if (killed && causeOf(found.entry) != kByObject) return;
  uint64_t cursor = 0u;
  [[dont_unroll]] for (uint tries = 0u; tries < 4u; ++tries) {
    uint64_t start = nextCandidate(address, address + (killed ? found.entry.size : 0u), cursor);
    if (start == 0u) return;
    Entry other;
    findEntry(start, other);
    if (start == address || !isAlive(other) || !reaches(start, other, address) || found.memory.since > other.clock) continue;
    if (start > address && buildOf(other) != killerOf(found.entry) >> kCauseBits) continue;
    found.state = start < address ? kFoundInside : kFoundOverwritten;
    found.start = start;
    found.entry = other;
    return;
  }
}

Occupant examine(uint64_t address, uint kind, uint alignment) {
  Occupant found;
  found.start = address;
  // Loaded early where that is safe, so that this wait for memory overlaps the entry's.
  bool early = holds(objectMemory, address, kFingerprintBytes) && isAligned(address, 16u);
  uvec4 bytes = uvec4(0u);
  if (early) bytes = loadAlignedQuad(perLane(address));
  found.cell = findEntry(address, found.entry);
  found.ownKind = found.entry.state != 0u ? kindOf(found.entry) : kNone;
  bool released = findMemoryOf(found);
  found.state = found.memory.fit < kFitUndecided ? kFoundNoMemory : kFoundUnknown;
  if (found.memory.fit != kFitGood) return found;

  if (!early && isAligned(address, 4u)) bytes = loadQuad(address);
  // These have no fingerprint.
  bool ordinary = found.ownKind == kKindOrdinary || found.ownKind == kKindPartitioned;
  bool unchanged = !ordinary && fingerprintOf(bytes) == (found.entry.prints & 0xFFFFu);
  bool alive = isAlive(found.entry) && !released;
  if (alive && unchanged) {
    found.state = found.ownKind == kKindNone ? kFoundDropped : kFoundObject;
    if (found.ownKind == kind && (found.entry.state & 3u) == kLeftOver) found.state = kFoundLeftOver;
    // An unseen build may have left the same first bytes. That matters only where more than the kind is trusted.
    bool trustsMore = found.state != kFoundObject || (found.ownKind == kind && kind != kKindCluster);
    if (trustsMore && isInDoubt(address, found.entry.clock)) found.state = kFoundUnknown;
    return found;
  }

  bool copiedOver = !isAlive(found.entry) && causeOf(found.entry) == kByCopy;
  bool mayBeCopy = looksBuilt(bytes, kind) && (!unchanged || copiedOver);
  if (alive) {
    found.state = ordinary ? kFoundObject : kFoundChanged;
  } else {
    bool swept = found.entry.state == kSweptState;
    found.state = released || (swept && !mayBeCopy) ? kFoundReleased : found.cell != 0u ? kFoundKilled : kFoundNothing;
    preferLiveNeighbour(found);
  }
  if ((mayBeCopy && found.state != kFoundNothing) || isInDoubt(address, max(found.entry.clock, found.memory.since))) {
    found.state = kFoundUnknown;
  }
  if (found.state >= kFoundNothing && !isAligned(address, alignment)) {
    found.state = kFoundMisaligned;
    found.entry.size = alignment;
  }
  return found;
}

/// For an occupant that is not the expected object. Returns whether that is a finding.
bool blameOccupant(Occupant found, uint subject, uint index, uint64_t address, uint invalidFault, uint wrongFault,
                   uint missingFault) {
  if (found.state == kFoundUnknown) {
    if (found.memory.fit == kFitGood) noteGap(kGapHistory);
    return false;
  }
  uint fault = found.state >= kFoundLeftOver ? missingFault : wrongFault;
  uint64_t packed = packSubject(subject, index, found.state, kindOf(found.entry));
  uint distance = uint(max(found.start, address) - min(found.start, address));
  uint64_t third = packUint2x32(uvec2(distance, killerOf(found.entry)));
  uint64_t fourth = packUint2x32(uvec2(found.entry.size, buildOf(found.entry)));
  if (found.state == kFoundNoMemory) {
    fault = invalidFault;
    packed = packSubject(subject, index, found.memory.fit, 0u);
    third = kFingerprintBytes;
    fourth = found.memory.room;
  }
  blame(fault, packed, address, third, fourth);
  return true;
}

/// The start of a live object in the range that this execution has placed or, if not `placed`, marked as read; or 0.
uint64_t findOwnObject(uint64_t address, uint64_t bytes, bool placed) {
  uint64_t cursor = 0u;
  [[dont_unroll]] for (;;) {
    uint64_t start = nextCandidate(address, address + bytes, cursor);
    if (start == 0u) return 0u;
    Entry entry;
    findEntry(start, entry);
    bool own = placed ? entry.state == aliveNow() : isAlive(entry) && entry.reader == VIEW.serial;
    if (own && reaches(start, entry, address)) return start;
  }
}

/// Marks a cluster as read. False unless it is certain that this execution has not marked it before.
bool isFirstToRead(Occupant found) { return atomicMax(Word(found.cell + kReaderOffset).value, VIEW.serial) < VIEW.serial; }

void markRead(Occupant found) {
  // A cluster's mark never falls, or an older move on another queue could hide a BLAS build's second read of it.
  if (kindOf(found.entry) == kKindCluster) {
    isFirstToRead(found);
  } else {
    Word(found.cell + kReaderOffset).value = VIEW.serial;
  }
}
