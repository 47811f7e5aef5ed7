#version 460
#extension GL_GOOGLE_include_directive : require
// Writes each object, its address and its size.
// A faulty program can overlap destinations with records or scratch, so nothing read from either is trusted.
#include "simulator/cluster/decode.glsl"

Object stagedObject(uint index) {
  uint offset = loadWord(entryAddress(index) + 4u);
  if (loadWord(entryAddress(index)) == 0u || offset >= stagingBytes()) return skipped();
  return loadObject(stagingAddress(offset), JOB.movedType);
}

void main() {
  table = JOB.table;
  for (uint index = threadIndex(); index < JOB.count; index += threadCount()) {
    Object object = kVariant == kOpMove ? stagedObject(index) : decode(index);
    uint size = object.header.size;
    uint64_t slot = JOB.resolved[kAddressArray] + index * JOB.addressStride;
    uint64_t destination;
    bool fits = size != 0u;
    if (JOB.mode == kModeExplicit) {
      destination = loadAddress(slot);
    } else {
      uint64_t offset = loadAddress(blockAddress(index / kBlockRecords)) + loadAddress(entryAddress(index) + 8u);
      fits = fits && offset <= JOB.resultBytes && size <= JOB.resultBytes - offset;
      destination = fits ? JOB.resolved[kImplicitData] + offset : uint64_t(0u);
      if (JOB.resolved[kAddressArray] != 0u) storeAddress(slot, destination);
    }
    storeSize(index, size);
    if (fits && isAligned(destination, JOB.alignment) && canAccess(destination, size)) storeObject(destination, object);
  }
}
