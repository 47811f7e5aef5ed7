#version 460
#extension GL_GOOGLE_include_directive : require
// The BLAS of each instance: of a KHR TLAS build or, at a trace, of each TLAS that something may have died under.
#include "validation/features/top_level/top_level.glsl"

shared TopLevel groupTopLevel;
shared uint groupSlots;
shared bool groupHasGood;

uint newestWriter = 0u;

/// Whether an instance that names no intact cluster BLAS is the driver's own business, and Khronos' layer's.
bool isOrdinary(Occupant found, uint64_t address) {
  bool hasHandle = findRange(address, 1u, kRangeOrdinary, 0u, kAnyTime).fit != kFitNone;
  if (found.state == kFoundNoMemory) return hasHandle && found.ownKind == kNone;
  if (found.state == kFoundUnknown) return hasHandle && found.ownKind >= kKindNone;
  if (kindOf(found.entry) != kKindOrdinary) return false;
  if (found.state == kFoundInside) return hasHandle;
  return found.state != kFoundKilled || causeOf(found.entry) > kByOutputArray;
}

/// Returns what the instance makes the TLAS's content.
uint judgeInstance(TopLevel known, uint slot, uint index) {
  currentRecord = index;
  currentRecordAddress = isTrace() ? known.address : instanceAddress(index);
  uint64_t address = 0u;
  uint origin = 0u;
  bool visible = true;
  bool disablesMicromaps = false;
  uint content = kTopLevelPlain;
  if (isTrace()) {
    [[dont_unroll]] for (uint unit = 0u; unit < kUnitsPerInstance; ++unit) {
      uvec2 saved = loadUnit(known.address, known.scale, kUnitsPerInstance * index + unit);
      if (unit == 0u) address = packUint2x32(saved); else origin = saved.x;
    }
  } else if (currentRecordAddress != 0u) {
    uvec4 tail = loadQuad(currentRecordAddress + quadOffsetOf(kInstanceReferenceField));
    address = addressOf(tail, kInstanceReferenceField);
    visible = valueOf(tail, kInstanceMaskField) != 0u;
    disablesMicromaps = (valueOf(tail, kInstanceFlagsField) & kInstanceDisablesMicromaps) != 0u;
  } else {
    noteGap(kGapTopLevel);
    content = kTopLevelUnknown;
  }

  if (address != 0u) {
    Occupant found = examine(address, kKindBottomLevel, 1u);
    if (isTrace() && isIntact(found, kKindBottomLevel) && found.entry.origin != origin) found.state = kFoundRebuilt;
    if (isIntact(found, kKindBottomLevel)) {
      // No ray reaches an instance whose mask is 0.
      if (visible) queueMembers(found, index, slot, isTrace() ? mix32(VIEW.serial, slot) | 0x80000000u : VIEW.serial);
      if (visible) content = kTopLevelClusters;
      origin = found.entry.origin;
      if (!isTrace()) {
        touch(kInstanceReference, 0u, index, address, max(found.entry.size, 1u), false, writerOf(found.entry));
        if (visible) newestWriter = max(newestWriter, writerOf(found.entry));
      }
      if (disablesMicromaps && (traitsOf(found.entry) & kKeepsMicromaps) != 0u) {
        blame(kFaultInstanceDisablesMicromaps, address, buildOf(found.entry));
      }
    } else if (isProbe()) {
      noteIfSuspect(found, kInstanceReference, 0u, address, slot);
    } else if (isTrace() || !isOrdinary(found, address)) {
      content = kTopLevelUnknown;
      // An address that could never hold an object is none of this layer's business.
      bool foreign = (found.state == kFoundNothing || found.state == kFoundNoMemory) && found.ownKind == kNone &&
                     lacksUsage(found.memory, kUsageObjectStorage) && !isTrace();
      if (foreign) noteGap(kGapForeign);
      if (!foreign && blameOccupant(found, kInstanceReference, 0u, address, isTrace() ? kFaultInstanceGone : kFaultInstanceInvalid,
                                    isTrace() ? kFaultInstanceStale : kFaultInstanceNotBottomLevel, kFaultObjectMissing)) {
        if (isTrace()) markStale(slot);
      }
    }
  }

  [[dont_unroll]] for (uint unit = 0u; unit < kUnitsPerInstance && !isTrace() && known.scale != 0u; ++unit) {
    uvec2 saved = content != kTopLevelClusters ? uvec2(0u) : unit == 0u ? unpackUint2x32(address) : uvec2(origin, 0u);
    // A unit that has no leaf reads as 0, so a TLAS without clusters needs none.
    uint64_t place = placeOfUnit(known.address, known.scale, kUnitsPerInstance * index + unit, content == kTopLevelClusters);
    if (place != 0u) storePair(place, saved);
    if (place == 0u && content == kTopLevelClusters) WORK.counters[kFactsLost] = 1u;
  }
  return content;
}

/// One that is stale already needs another look only for the message, which a good one would rule out.
TopLevel topLevelToJudge(uint slot) {
  if (!isTrace()) {
    uint scale = ARGUMENTS.address != 0u ? scaleFor(ARGUMENTS.address, ARGUMENTS.size, kUnitsPerInstance * ARGUMENTS.count) : 0u;
    return TopLevel(ARGUMENTS.address, ARGUMENTS.count, scale, 0u, 0u, 0u, 0u, 0u, 0u);
  }
  TopLevel known = TOP_LEVELS.slots[slot];
  bool settled = isKnownGood(known) || (groupHasGood && (known.verdicts & kWasStale) != 0u);
  if (settled || known.scale == 0u) {
    known.instances = 0u;
  } else {
    // Its facts are its own only while nothing else has been built over it.
    Entry entry;
    findEntry(known.address, entry);
    if (!isAlive(entry) || kindOf(entry) != kKindOrdinary) known.instances = TOP_LEVELS.slots[slot].scale = 0u;
  }
  return known;
}

void main() {
  if (laneIndex() == 0u) groupHasGood = false;
  bool runs = startTopLevelPass();
  if (laneIndex() == 0u) groupSlots = !runs ? 0u : isTrace() ? TOP_LEVELS.used : 1u;
  barrier();
  for (uint slot = laneIndex(); slot < groupSlots && isTrace(); slot += kGroupSize) {
    if (isKnownGood(TOP_LEVELS.slots[slot])) groupHasGood = true;
  }
  uint content = kTopLevelPlain;
  for (uint turn = 0u; turn < groupSlots; ++turn) {
    uint slot = isTrace() ? turn : ARGUMENTS.slot;
    // One lane decides for all, since the host or another queue may change the slot between two reads.
    barrier();
    if (laneIndex() == 0u) groupTopLevel = topLevelToJudge(slot);
    barrier();
    TopLevel known = groupTopLevel;
    uvec2 share = groupShareOf(known.instances);
    for (uint first = share.x; first < share.y; first += min(kGroupSize, share.y - first)) {
      beginItems();
      if (laneIndex() < known.instances - first) content = max(content, judgeInstance(known, slot, first + laneIndex()));
      endItems();
    }
  }
  if (content > kTopLevelPlain && content > WORK.counters[kContent]) atomicMax(WORK.counters[kContent], content);
  if (newestWriter != 0u && newestWriter > WORK.counters[kNewestWriter]) atomicMax(WORK.counters[kNewestWriter], newestWriter);
  flushGroup();
}
