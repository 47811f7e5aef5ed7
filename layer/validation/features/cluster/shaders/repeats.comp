#version 460
#extension GL_GOOGLE_include_directive : require
// The last pass before a BLAS build: looks for a cluster that is twice in one BLAS, unless the ledger has ruled that out.
#include "validation/features/cluster/shaders/records.glsl"
#include "validation/engine/items.glsl"

/// Reports the later of two equal references, unless each has been reported for naming no memory.
void judgeUnique(Item item, uint index) {
  uint64_t address = loadAddress(element(item.address, index, item.stride));
  if (address == 0u) return;
  Set references = Set(element(RESOLVED.part[kReferenceSetPart], item.notes[0], 4u), 2u * item.count, item.count,
                       item.address, item.stride);
  uint other = findInSet(references, address, index);
  if (other >= kSetFull || findMemory(address, kFingerprintBytes, 0u, 0u, kAnyTime).fit < kFitUndecided) return;
  enterRecord(item.record);
  blame(kFaultReferenceRepeated, packSubject(kReference, max(index, other), 0u, 0u), address, min(index, other), 0u);
}

void main() {
  bool searches = startLedgerPass() && EARLIER_WORK.counters[kMayRepeat] != 0u;
  Tour tour = tourOf(searches ? itemCount() : 0u);
  for (uint i = tour.first; i < tour.end; i += tour.itemStep) {
    Item item = itemAt(i).value;
    uint length = item.notes[0] != kNone ? lengthOf(item) : 0u;
    for (uint offset = tour.offset; offset < length; offset += tour.lanes) judgeUnique(item, item.first + offset);
  }
  if (!isLastGroup(kBeforeBuild)) return;
  leaveRecord();
  if (judgesTotals() && total(kPrimitiveTotal) > operation.maxTotalPrimitives) {
    blame(kFaultReferencesInTotal, total(kPrimitiveTotal), operation.maxTotalPrimitives);
  }
  finishChecks();
}
