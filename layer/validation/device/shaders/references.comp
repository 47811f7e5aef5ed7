#version 460
#extension GL_GOOGLE_include_directive : require
// The cluster references of BLAS builds. Each is also saved, so that a TLAS build can tell whether it is still there.
#include "validation/device/shaders/records.glsl"
#include "validation/device/shaders/items.glsl"

/// True if the ledger vouches for the cluster.
bool judgeReference(Item item, uint index, uint64_t address) {
  if (address == 0u) {
    blame(kFaultReferenceNull, packSubject(kReference, index, 0u, 0u), 0u);
    return false;
  }
  RangeMatch memory = inspect(address, kFingerprintBytes, 0u, 0u);
  bool good = judgeRange(memory, kReference, index, 0u, address, kFingerprintBytes, kFaultReferenceInvalid,
                         kFaultReferenceInvalid);
  if (item.set != kNone && memory.fit >= kFitUndecided) {
    Set references = Set(element(COMMAND.set, item.set, 4u), 2u * item.count, item.count, item.array, item.stride);
    judgeUnique(references, index, address, kReference, kFaultReferenceRepeated);
  }
  // Sizes can be computed before the clusters are built.
  if (!good || operation.mode == kModeSizes) return false;
  Occupant found = examine(address, memory, kKindCluster, CONTEXT.clusterAlignment, false);
  if (isIntact(found, kKindCluster)) return true;
  blameOccupant(found, kReference, index, address, kFaultReferenceNotCluster, kFaultObjectMissing);
  return false;
}

void main() {
  startPass();
  uint items = itemCount();
  uint lanes = lanesPerItem(items);
  uint lane = threadIndex() % lanes;
  for (uint i = threadIndex() / lanes; i < items; i += threadCount() / lanes) {
    Item item = itemAt(i).value;
    enterRecord(item.record);
    // Later records of this same command may already have taken its place in the ring.
    bool saves = item.facts != kNone && isInRing(kReferenceRing, item.facts);
    if (saves && item.first + lane == 0u) {
      Quad(ringAddress(kReferenceRing, item.facts)).value = uvec4(RESOLVED.serial, item.count, 0u, 0u);
    }
    for (uint offset = lane; offset < min(item.count - item.first, kReferencesPerItem); offset += lanes) {
      uint index = item.first + offset;
      uint64_t address = loadAddress(element(item.array, index, item.stride));
      bool vouched = judgeReference(item, index, address);
      if (saves) Pair(savedReference(item.facts, index)).value = vouched ? unpackUint2x32(address) : uvec2(0u);
    }
  }
  if (!isLastGroup(kBeforeBuild)) return;
  leaveRecord();
  if (judgesTotals() && total(kPrimitiveTotal) > operation.maxTotalPrimitives) {
    blame(kFaultReferencesInTotal, total(kPrimitiveTotal), operation.maxTotalPrimitives);
  }
  finishChecks();
}
