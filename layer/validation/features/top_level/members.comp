#version 460
#extension GL_GOOGLE_include_directive : require
// The clusters of the BLAS that instances.comp has queued, and then the verdict on the build or the trace.
#include "validation/features/top_level/top_level.glsl"
#include "validation/engine/finish.glsl"

// A bit for each content, and these, over all the TLAS that a trace could reach.
const uint kSomeStale = 0x10u;
const uint kSomeNotStale = 0x20u;
const uint kSomeUnseen = 0x40u;

shared uint groupSurvey;
// The least and the greatest newestWriter, and any TLAS.
shared uint groupWriters[2];
shared uint64_t groupAddress;

/// An item's notes are the BLAS's origin and the slot of its TLAS.
void judgeMember(Item item, uint index) {
  uint64_t address;
  Occupant found;
  if (isMemberIntact(item, index, address, found)) return;
  currentRecord = item.record;
  if (isProbe()) {
    noteIfSuspect(found, kInstanceMember, index, address, item.notes[1]);
    return;
  }
  currentRecordAddress = isTrace() ? TOP_LEVELS.slots[item.notes[1]].address : instanceAddress(item.record);
  if (blameOccupant(found, kInstanceMember, index, address, kFaultMemberInvalid, kFaultMemberStale, kFaultObjectMissing)) {
    markStale(item.notes[1]);
  }
}

void noteLook(uint slot, bool stale) {
  TOP_LEVELS.slots[slot].lookedAt = VIEW.serial;
  TOP_LEVELS.slots[slot].clockThen = VIEW.clock;
  TOP_LEVELS.slots[slot].verdicts = stale ? kWasStale : 0u;
}

void concludeBuild() {
  if (laneIndex() != 0u) return;
  uint slot = ARGUMENTS.slot;
  bool keeps = ARGUMENTS.address != 0u && WORK.counters[kFactsLost] == 0u;
  if (WORK.counters[kFactsLost] != 0u) atomicAdd(WORK.gaps[kGapBudget], 1u);
  TOP_LEVELS.slots[slot].address = ARGUMENTS.address;
  TOP_LEVELS.slots[slot].instances = ARGUMENTS.count;
  TOP_LEVELS.slots[slot].scale = keeps ? scaleFor(ARGUMENTS.address, ARGUMENTS.size, kUnitsPerInstance * ARGUMENTS.count) : 0u;
  TOP_LEVELS.slots[slot].content = max(WORK.counters[kContent], kTopLevelPlain);
  TOP_LEVELS.slots[slot].newestWriter = WORK.counters[kNewestWriter];
  noteLook(slot, (TOP_LEVELS.slots[slot].verdicts & kFoundStale) != 0u);
  reportToHost();
}

/// A probe leaves no verdict behind, and its witness counts only if the build has spoilt every TLAS.
void concludeProbe() {
  for (uint slot = laneIndex(); slot < TOP_LEVELS.used; slot += kGroupSize) {
    if (TOP_LEVELS.slots[slot].content == kTopLevelUnbuilt) continue;
    bool spoilt = (atomicAnd(TOP_LEVELS.slots[slot].verdicts, ~kFoundStale) & kFoundStale) != 0u;
    if (TOP_LEVELS.slots[slot].builder == ARGUMENTS.suspect) {
      spoilt = true;
      claimTouch(kFirstObjectTouch, Touch(TOP_LEVELS.slots[slot].address, uint64_t(1u), kTracedTopLevel, kNoRecord, 0u, 0u));
    }
    atomicOr(groupSurvey, spoilt ? kSomeStale : kSomeNotStale);
  }
  barrier();
  if (laneIndex() != 0u || groupSurvey != (kSomeStale | kSomeNotStale)) return;
  WORK.touched[0] = 0u;
  atomicAdd(WORK.gaps[kGapTopLevel], 1u);
}

void concludeTrace() {
  for (uint slot = laneIndex(); slot < TOP_LEVELS.used; slot += kGroupSize) {
    TopLevel known = TOP_LEVELS.slots[slot];
    if (known.content == kTopLevelUnbuilt) continue;
    bool unseen = known.content != kTopLevelPlain && known.scale == 0u;
    bool stale = known.verdicts != 0u && !unseen;
    atomicOr(groupSurvey, 1u << known.content | (stale ? kSomeStale : kSomeNotStale) | (unseen ? kSomeUnseen : 0u));
    atomicMin(groupWriters[0], known.newestWriter);
    atomicMax(groupWriters[1], known.newestWriter);
    groupAddress = known.address;
    noteLook(slot, stale);
  }
  barrier();
  uint survey = groupSurvey;
  for (uint fault = laneIndex(); (survey & kSomeNotStale) != 0u && fault < kDeviceFaultCount; fault += kGroupSize) {
    WORK.counts[fault] = 0u;
  }
  groupMemoryBarrier();
  barrier();
  if (laneIndex() != 0u) return;
  if (groupWriters[0] == groupWriters[1] && groupWriters[0] != 0u && COMMAND.footprint != 0u) {
    claimTouch(kFirstObjectTouch, Touch(groupAddress, uint64_t(0u), kTracedTopLevel, kNoRecord, groupWriters[0], 0u));
  }
  bool undecided = (survey & kSomeUnseen) != 0u || (survey & (kSomeStale | kSomeNotStale)) == (kSomeStale | kSomeNotStale);
  if (ARGUMENTS.forbiddingPipeline != 0u) {
    uint contents = survey % kSomeStale;
    leaveRecord();
    if (contents == 1u << kTopLevelClusters) blame(ARGUMENTS.forbiddenFault, ARGUMENTS.forbiddingPipeline, 0u);
    undecided = undecided || (contents > 1u << kTopLevelPlain && contents != 1u << kTopLevelClusters);
  }
  if (undecided) atomicAdd(WORK.gaps[kGapTopLevel], 1u);
}

void main() {
  if (laneIndex() == 0u) {
    groupSurvey = groupWriters[1] = 0u;
    groupWriters[0] = kNone;
  }
  bool runs = startTopLevelPass();
  uint items = runs ? itemCount() : 0u;
  Tour tour = tourOf(items);
  for (uint i = tour.first; i < tour.end; i += tour.itemStep) {
    Item item = itemAt(i).value;
    for (uint offset = tour.offset; offset < lengthOf(item); offset += tour.lanes) judgeMember(item, item.first + offset);
  }
  if (!isLastGroup(kBeforeBuild)) return;
  if (runs && isProbe()) concludeProbe();
  if (runs && isTrace() && !isProbe()) concludeTrace();
  if (runs && !isTrace()) concludeBuild();
  if (!runs && !isTrace() && laneIndex() == 0u) {
    TOP_LEVELS.slots[ARGUMENTS.slot].content = kTopLevelUnknown;
    TOP_LEVELS.slots[ARGUMENTS.slot].scale = 0u;
  }
  finishCommand();
}
