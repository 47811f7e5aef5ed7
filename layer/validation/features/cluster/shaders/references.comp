#version 460
#extension GL_GOOGLE_include_directive : require
// The cluster references of BLAS builds. Each is also staged, so that later commands can tell whether it is still there.
#include "validation/features/cluster/shaders/records.glsl"
#include "validation/engine/items.glsl"

/// Most devices only ever have one sort of cluster, and then there is nothing to gather.
void gatherTraits(Occupant found, uint index) {
  uint known = EARLIER_ROOT.clusterTraits;
  if ((known & kHasMicromaps) == 0u && (known & kMixesDataAccess) != kMixesDataAccess) return;
  uint traits = withLacks(traitsOf(found.entry));
  if (!isStaged(currentRecord) || (traits & ~stagedAt(currentRecord).value.traits) == 0u) return;
  uint before = atomicOr(stagedAt(currentRecord).value.traits, traits);
  if ((before & kMixesDataAccess) == (~traits & kMixesDataAccess)) {
    uint fault = (traits & kAllowsDataAccess) != 0u ? kFaultDataAccessAdded : kFaultDataAccessLacking;
    blame(fault, packSubject(kReference, index, 0u, 0u), found.start, buildOf(found.entry), 0u);
  }
}

/// True if the ledger vouches for the cluster.
bool judgeReference(Item item, uint index, uint64_t address) {
  if (address == 0u) {
    blame(kFaultReferenceNull, packSubject(kReference, index, 0u, 0u), 0u);
    return false;
  }
  Occupant found = examine(address, kKindCluster, CONTEXT.clusterAlignment);
  if (item.notes[0] != kNone && found.state != kFoundNoMemory) {
    Set references = Set(element(RESOLVED.part[kReferenceSetPart], item.notes[0], 4u), 2u * item.count, item.count,
                         item.address, item.stride);
    judgeUnique(references, index, address, kReference, kFaultReferenceRepeated);
  }
  // Sizes can be computed before the clusters are built.
  if (operation.mode == kModeSizes && found.state != kFoundNoMemory) return false;
  bool intact = isIntact(found, kKindCluster);
  if (intact) {
    judgeObjectRead(found, kReference, index);
    gatherTraits(found, index);
  } else {
    blameOccupant(found, kReference, index, address, kFaultReferenceInvalid, kFaultReferenceNotCluster,
                  kFaultObjectMissing);
  }
  return intact;
}

void main() {
  uint items = startLedgerPass() ? itemCount() : 0u;
  uint lanes = lanesPerItem(items);
  for (uint i = threadIndex() / lanes; i < items; i += threadCount() / lanes) {
    Item item = itemAt(i).value;
    enterRecord(item.record);
    for (uint offset = threadIndex() % lanes; offset < lengthOf(item); offset += lanes) {
      uint index = item.first + offset;
      uint64_t place = element(item.address, index, item.stride);
      if (item.stride != 8u) judgeAgainstOutputs(kReferenceSlot, index, place, 8u);
      uint64_t address = loadAddress(place);
      bool vouched = judgeReference(item, index, address);
      if (item.notes[1] != kNone) stagedUnit(item.notes[1] + index).value = vouched ? unpackUint2x32(address) : uvec2(0u);
    }
  }
  if (!isLastGroup(kBeforeBuild)) return;
  leaveRecord();
  if (judgesTotals() && total(kPrimitiveTotal) > operation.maxTotalPrimitives) {
    blame(kFaultReferencesInTotal, total(kPrimitiveTotal), operation.maxTotalPrimitives);
  }
  finishChecks();
}
