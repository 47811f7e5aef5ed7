// Asks the ledger whether an address holds the object that a command takes it for. It never guesses: whatever the
// ledger cannot vouch for is "unknown", and is counted instead of reported.
#include "validation/device/shaders/ledger.glsl"

// One thread looks this far into an object for newer ones.
const uint kLongestScan = 2u << 20u;

struct Occupant {
  uint state;
  uint slot;
  uint64_t start;
  LedgerEntry entry;
};

Occupant occupantAt(uint64_t address) {
  Occupant found;
  found.start = previousStart(address);
  found.state = found.start == address ? kFoundObject : kFoundInside;
  uint placed = 0u;
  // The second round describes a newer object inside the first. With no start at all, an entry would be one whose bit
  // was lost.
  [[dont_unroll]] for (uint round = 0u; round < 2u; ++round) {
    uint64_t key = found.start != 0u ? found.start : address;
    found.slot = findSlot(key);
    bool known = loadEntry(found.slot, key, found.entry);
    if (found.start == 0u) {
      found.state = known ? kFoundUnknown : kFoundNothing;
    } else if (!known || found.entry.placed < placed) {
      found.state = kFoundUnknown;
    } else if (found.state == kFoundInside && address - found.start >= found.entry.size) {
      found.state = found.entry.size == 0u && kindOf(found.entry) != kKindNone ? kFoundUnknown : kFoundNothing;
    }
    if (found.state != kFoundObject) break;
    if (found.entry.size > kLongestScan) noteGap(kGapHistory);
    uint64_t newer = nextStart(address + 1u, address + min(found.entry.size, kLongestScan));
    if (newer == 0u) break;
    placed = found.entry.placed;
    found.start = newer;
    found.state = kFoundOverwritten;
  }
  return found;
}

bool isIntact(Occupant found, uint kind) { return found.state == kFoundObject && kindOf(found.entry) == kind; }

/// `memory` is inspect()'s good answer for the first kFingerprintBytes at the address. `confirm` compares the
/// fingerprint of even the expected object, for callers that go on to trust its facts.
Occupant examine(uint64_t address, RangeMatch memory, uint kind, uint alignment, bool confirm) {
  Occupant found;
  found.state = kFoundUnknown;
  if (RESOLVED.health != kLedgerLost) found = occupantAt(address);
  if (found.state <= kFoundOverwritten) {
    bool moved = (found.entry.seal & kMovedBit) != 0u;
    bool expected = isIntact(found, kind) && !moved && memory.since <= found.entry.clock;
    // Only memory that was already there when the object was written can still hold it.
    uint fit = expected ? kFitGood : inspectAsOf(found.start, kFingerprintBytes, 0u, 0u, found.entry.clock).fit;
    if (fit < kFitUndecided) {
      found.state = kFoundReleased;
    } else if (fit != kFitGood || ((confirm || !expected) && fingerprintAt(found.start) != found.entry.fingerprint)) {
      found.state = kFoundUnknown;
    } else if (kindOf(found.entry) == kKindNone) {
      found.state = found.state == kFoundObject ? kFoundDropped : kFoundUnknown;
    } else if (moved && found.state != kFoundOverwritten) {
      found.state = kFoundMoved;
    }
  }
  if (found.state >= kFoundMoved && RESOLVED.health != kLedgerWhole) found.state = kFoundUnknown;
  if (found.state >= kFoundMoved && !isAligned(address, alignment)) {
    found.state = kFoundMisaligned;
    found.entry.size = alignment;
  }
  return found;
}

/// For an occupant that is not the expected object.
void blameOccupant(Occupant found, uint subject, uint index, uint64_t address, uint wrongFault, uint missingFault) {
  if (found.state == kFoundUnknown) {
    noteGap(kGapHistory);
  } else {
    blame(found.state >= kFoundMoved ? missingFault : wrongFault,
          packSubject(subject, index, found.state, kindOf(found.entry)), address, found.start,
          packUint2x32(uvec2(found.entry.size, found.entry.build)));
  }
}
