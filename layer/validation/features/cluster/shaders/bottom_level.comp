#version 460
#extension GL_GOOGLE_include_directive : require
// The records of BLAS builds. Their references are left to references.comp, since one record may have millions.
#include "validation/features/cluster/shaders/records.glsl"
#include "validation/engine/items.glsl"

/// Returns the record's number of references. An item's notes are the positions of its set and of its staged facts.
uint judgeRecord(uint index) {
  uvec4 head = quadWith(kReferencesField);
  uint stride = valueOf(head, kReferenceStrideField);
  Item item = Item(addressOf(head, kReferencesField), stride != 0u ? stride : 8u, valueOf(head, kReferenceCountField),
                   index, 0u, uint[](kNone, kNone));
  if (item.count == 0u) {
    stageFacts(index, 0u);
    return 0u;
  }
  if (item.count > operation.maxPrimitives) blame(kFaultReferencesPerStructure, item.count, operation.maxPrimitives);
  if (item.stride < 8u) blame(kFaultReferencesStride, item.stride, 0u);
  uint64_t bytes = arrayBytes(item.count, item.stride, 8u);
  RangeMatch memory = inspect(item.address, bytes, 0u, 0u);
  bool readable = judgeRange(asArray(memory, item.stride, 8u), kReferenceArray, 0u, 0u, item.address, bytes,
                             kFaultReferencesInvalid, kFaultReferencesRoom) && item.stride >= 8u;
  if (readable && !isAligned(item.address | item.stride, 4u)) {
    blame(kFaultArrayAlignment, kReferenceArray, item.address, item.stride, 0u);
    readable = false;
  }
  if (readable) {
    judgeInputAlignment(kReferenceArray, item.address, item.stride, 8u);
    judgeInput(kReferenceArray, item.address, bytes, item.stride, 8u, memory);
    item.notes[0] = item.count < 1u << 30u ? takeFrom(kReferenceSetPart, 4u, kReferenceWordsTaken, 2u * item.count) : kNone;
    if (item.notes[0] == kNone) noteGap(kGapBudget);
    item.notes[1] = stageFacts(index, item.count);
    if (!addItems(item) && item.notes[1] != kNone) stagedAt(index).value.units = kNone;
  } else {
    noteGap(kGapSkipped);
  }
  return item.count;
}

void main() {
  uint count = startRecords();
  uint64_t references = 0u;
  uvec2 share = groupShareOf(count);
  for (uint first = share.x; first < share.y; first += min(kGroupSize, share.y - first)) {
    uint index = first + laneIndex();
    beginItems();
    if (laneIndex() < count - first && prepareRecord(index)) {
      uint own = judgeRecord(index);
      judgeDestination(index, count, 1u, own == 0u);
      references += own;
    }
    endItems();
  }
  if (references != 0u) addToTotal(kPrimitiveTotal, references);
  flushGroup();
}
