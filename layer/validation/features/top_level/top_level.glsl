// What the two passes of a TLAS build or a trace share. The layer cannot see which TLAS a shader chooses, so at a trace
// it looks at them all, and reports only what holds for every one.
#include "validation/ledger/ledger.glsl"
#include "validation/ledger/history.glsl"
#include "validation/engine/items.glsl"
#include "validation/ledger/members.glsl"
#include "validation/features/top_level/protocol.h"

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer ArgumentsRef { TopLevelArguments value; };

#define ARGUMENTS ArgumentsRef(commandAddress + kOwnArgumentsOffset).value
#define TOP_LEVELS TableRef(ARGUMENTS.table).value

// A TLAS's verdicts. The second gathers what the current command finds.
const uint kWasStale = 1u;
const uint kFoundStale = 2u;

// The uses of Work's counters, for a build.
const uint kContent = 0u;
const uint kFactsLost = 1u;
const uint kNewestWriter = 2u;

bool isTrace() { return ARGUMENTS.isTrace != 0u; }

bool isProbe() { return ARGUMENTS.suspect != 0u; }

/// The host leaves a probe with no horizon if every trace is ordered before the build.
bool startTopLevelPass() { return startLedgerPass() && (!isProbe() || EARLIER_WORK.horizon != 0u); }

bool isKnownGood(TopLevel known) {
  bool undisturbed = isUndisturbed(known.lookedAt, known.clockThen, max(VIEW.clusterDeath, VIEW.bottomLevelDeath));
  return known.content == kTopLevelPlain || (known.scale != 0u && undisturbed && (known.verdicts & kWasStale) == 0u);
}

/// For a build: where the instance is, which is 0 unless it can be read.
uint64_t instanceAddress(uint index) {
  uint64_t address = element(ARGUMENTS.instances, index, ARGUMENTS.arrayOfPointers != 0u ? 8u : kInstanceBytes);
  [[dont_unroll]] for (uint pointers = ARGUMENTS.arrayOfPointers;; pointers = 0u) {
    if (!isAligned(address, 4u) || inspect(address, pointers != 0u ? 8u : kInstanceBytes, 0u, 0u).fit != kFitGood) return 0u;
    if (pointers == 0u) return address;
    address = loadAddress(address);
  }
}

void markStale(uint slot) {
  if ((TOP_LEVELS.slots[slot].verdicts & kFoundStale) == 0u) atomicOr(TOP_LEVELS.slots[slot].verdicts, kFoundStale);
}

/// For a probe, in place of blameOccupant().
void noteIfSuspect(Occupant found, uint subject, uint index, uint64_t address, uint slot) {
  bool killed = found.state == kFoundKilled && causeOf(found.entry) <= kByOutputArray;
  bool replaced = found.state <= kFoundRebuilt && kindOf(found.entry) != kKindOrdinary;
  if ((killed ? killerOf(found.entry) >> kCauseBits : replaced ? buildOf(found.entry) : 0u) != ARGUMENTS.suspect) return;
  markStale(slot);
  claimTouch(kFirstObjectTouch, Touch(address, uint64_t(1u), subject | index << kTouchIndexShift, currentRecord, 0u, 0u));
}
