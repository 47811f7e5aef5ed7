#version 460
#extension GL_GOOGLE_include_directive : require
// The instances of a KHR TLAS build. Variant 1 follows, for the clusters of each BLAS that they name.
#include "validation/device/shaders/records.glsl"
#include "validation/device/shaders/items.glsl"

const uint kInstanceBytes = 64u;

/// Returns the instance's kTopLevel state.
uint judgeInstance(uint index, uint count) {
  enterRecord(index);
  if (hasTrait(kArrayOfPointers)) {
    currentRecordAddress = loadAddress(currentRecordAddress);
    if (!isAligned(currentRecordAddress, 4u) || inspect(currentRecordAddress, kInstanceBytes, 0u, 0u).fit != kFitGood) {
      noteGap(kGapTopLevel);
      return kTopLevelUnknown;
    }
  }
  uvec4 tail = loadQuad(currentRecordAddress + 48u);
  uint64_t address = packUint2x32(tail.zw);
  if (address == 0u || findRange(address, 1u, kRangeOrdinary, 0u, kAnyTime).fit != kFitNone) return kTopLevelPlain;

  RangeMatch memory = inspect(address, kFingerprintBytes, 0u, 0u);
  if (memory.fit != kFitGood) {
    bool wasOurs = RESOLVED.health != kLedgerLost && findSlot(address) != kNone;
    if (wasOurs) {
      judgeRange(memory, kInstanceReference, 0u, 0u, address, kFingerprintBytes, kFaultInstanceInvalid,
                 kFaultInstanceInvalid);
    }
    return kTopLevelUnknown;
  }
  Occupant found = examine(address, memory, kKindBottomLevel, 1u, true);
  if (!isIntact(found, kKindBottomLevel)) {
    // An address that never held a cluster object is none of this layer's business.
    if (found.state != kFoundNothing) {
      blameOccupant(found, kInstanceReference, 0u, address, kFaultInstanceNotBottomLevel, kFaultObjectMissing);
    }
    return kTopLevelUnknown;
  }
  // No ray reaches an instance whose mask is 0.
  if (tail.x >> 24u == 0u) return kTopLevelPlain;
  bool nothingSince = found.entry.origin == RESOLVED.serial && found.entry.clock == RESOLVED.clock;
  if (nothingSince || findInSet(slotSet(count), found.slot, found.slot, true) != kSetAbsent) return kTopLevelClusters;
  if (hasFacts(kReferenceRing, found.entry)) {
    uint references = loadWord(ringAddress(kReferenceRing, found.entry.facts) + 4u);
    addToTotal(kPrimitiveTotal, references);
    addItems(Item(currentRecordAddress, 0u, references, index, 0u, found.entry.origin, found.entry.facts));
  } else {
    noteGap(kGapHistory);
  }
  return kTopLevelClusters;
}

void judgeMember(Item item, uint index) {
  uint64_t address = packUint2x32(Pair(savedReference(item.facts, index)).value);
  if (address == 0u) return;
  RangeMatch memory = inspect(address, kFingerprintBytes, 0u, 0u);
  Occupant found;
  if (memory.fit == kFitGood) {
    found = examine(address, memory, kKindCluster, 1u, false);
    if (isIntact(found, kKindCluster) && found.entry.origin <= item.set) return;
    if (isIntact(found, kKindCluster)) found.state = kFoundRebuilt;
  }
  // Another queue may have overwritten the saved references meanwhile.
  if (!isInRing(kReferenceRing, item.facts)) {
    noteGap(kGapHistory);
  } else if (judgeRange(memory, kInstanceMember, index, 0u, address, kFingerprintBytes, kFaultMemberInvalid,
                        kFaultMemberInvalid)) {
    blameOccupant(found, kInstanceMember, index, address, kFaultMemberStale, kFaultObjectMissing);
  }
}

void main() {
  uint count = startPass();
  if (kVariant == 0u) {
    uint state = kTopLevelPlain;
    for (uint first = groupIndex() * kGroupSize; first < count; first += min(threadCount(), count - first)) {
      beginItems();
      if (laneIndex() < count - first) state = max(state, judgeInstance(first + laneIndex(), count));
      endItems();
    }
    SharedWord known = SharedWord(element(CONTEXT.topLevels, COMMAND.subject, 4u));
    if (state > kTopLevelPlain && state > known.value) atomicMax(known.value, state);
    flushGroup();
    return;
  }
  uint items = itemCount();
  uint lanes = lanesPerItem(items);
  for (uint i = threadIndex() / lanes; i < items; i += threadCount() / lanes) {
    Item item = itemAt(i).value;
    currentRecord = item.record;
    currentRecordAddress = item.array;
    for (uint offset = threadIndex() % lanes; offset < min(item.count - item.first, kReferencesPerItem);
         offset += lanes) {
      judgeMember(item, item.first + offset);
    }
  }
  if (!isLastGroup(kBeforeBuild)) return;
  finishChecks();
  finishCommand();
}
