#version 460
#extension GL_GOOGLE_include_directive : require
// The cluster references of BLAS builds. Each is also staged, so that later commands can tell whether it is still there.
#include "validation/features/cluster/shaders/records.glsl"
#include "validation/engine/items.glsl"

bool mayRepeat = false;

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
bool judgeReference(uint index, uint64_t address) {
  if (address == 0u) {
    blame(kFaultReferenceNull, packSubject(kReference, index, 0u, 0u), 0u);
    return false;
  }
  Occupant found = examine(address, kKindCluster, CONTEXT.clusterAlignment);
  // Sizes can be computed before the clusters are built.
  if (operation.mode == kModeSizes && found.state != kFoundNoMemory) {
    mayRepeat = true;
    return false;
  }
  bool intact = isIntact(found, kKindCluster);
  if (intact) {
    if (!isFirstToRead(found)) mayRepeat = true;
    judgeObjectRead(found, kReference, index);
    gatherTraits(found, index);
  } else {
    mayRepeat = true;
    blameOccupant(found, kReference, index, address, kFaultReferenceInvalid, kFaultReferenceNotCluster,
                  kFaultObjectMissing);
  }
  return intact;
}

void main() {
  uint items = startLedgerPass() ? itemCount() : 0u;
  Tour tour = tourOf(items);
  for (uint i = tour.first; i < tour.end; i += tour.itemStep) {
    Item item = itemAt(i).value;
    enterRecord(item.record);
    uint offset = tour.offset;
    if (offset >= lengthOf(item)) continue;
    do {
      uint index = item.first + offset;
      uint64_t place = element(item.address, index, item.stride);
      if (item.stride != 8u) judgeAgainstOutputs(kReferenceSlot, index, place, 8u);
      uint64_t address = loadAddress(place);
      bool vouched = judgeReference(index, address);
      if (item.notes[1] != kNone) storePair(stagedUnit(item.notes[1] + index), vouched ? unpackUint2x32(address) : uvec2(0u));
    } while ((offset += tour.lanes) < lengthOf(item));
  }
  if (mayRepeat && EARLIER_WORK.counters[kMayRepeat] == 0u) WORK.counters[kMayRepeat] = 1u;
  flushGroup();
}
