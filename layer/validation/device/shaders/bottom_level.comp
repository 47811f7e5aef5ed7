#version 460
#extension GL_GOOGLE_include_directive : require
// The records of BLAS builds. Their references are left to references.comp, since one record may have millions.
#include "validation/device/shaders/records.glsl"
#include "validation/device/shaders/items.glsl"

/// Returns the record's number of references.
uint judgeRecord(uint index, uint count) {
  enterRecord(index);
  uvec4 head = loadQuad(currentRecordAddress);
  Item item = Item(packUint2x32(head.zw), head.y != 0u ? head.y : 8u, head.x, index, 0u, kNone, kNone);
  if (item.count == 0u) return 0u;
  if (item.count > operation.maxPrimitives) blame(kFaultReferencesPerStructure, item.count, operation.maxPrimitives);
  if (item.stride < 8u) blame(kFaultReferencesStride, item.stride, 0u);
  uint64_t bytes = arrayBytes(item.count, item.stride, 8u);
  bool readable = judgeRange(inspect(item.array, bytes, 0u, 0u), kReferenceArray, 0u, 0u, item.array, bytes,
                             kFaultReferencesInvalid, kFaultReferencesRoom) && item.stride >= 8u;
  if (readable && !isAligned(item.array | item.stride, 4u)) {
    blame(kFaultArrayAlignment, kReferenceArray, item.array, item.stride, 0u);
    readable = false;
  }
  if (readable) {
    uint words = 2u * item.count;
    if (item.count <= COMMAND.setWords / 2u && WORK.setWords < COMMAND.setWords) {
      item.set = atomicAdd(WORK.setWords, words);
    }
    if (item.set > COMMAND.setWords - words || item.count > COMMAND.setWords / 2u) {
      item.set = kNone;
      noteGap(kGapOverflow);
    }
    if (keepsFacts(index)) item.facts = reserveInRing(kReferenceRing, 1u + (item.count - 1u) / 2u + 1u);
    if (addItems(item)) saveFactsPosition(index, item.facts);
  }
  judgeDestination(index, count, 1u);
  return item.count;
}

void main() {
  uint count = startPass();
  uint64_t references = 0u;
  for (uint first = groupIndex() * kGroupSize; first < count; first += min(threadCount(), count - first)) {
    uint index = first + laneIndex();
    beginItems();
    if (laneIndex() < count - first) {
      clearOwnOutputs(index);
      saveFactsPosition(index, kNone);
      if (hasRecords()) references += judgeRecord(index, count);
    }
    endItems();
  }
  if (references != 0u) addToTotal(kPrimitiveTotal, references);
  flushGroup();
}
