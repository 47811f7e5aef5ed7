#version 460
#extension GL_GOOGLE_include_directive : require
// Writes each object, its address and its size.
// A faulty program can overlap destinations with records or scratch, so nothing read from either is trusted.
#include "simulator/cluster/shape.glsl"

Object stagedObject(uint index) {
  uint offset = loadWord(entryAddress(index) + 4u);
  if (loadWord(entryAddress(index)) == 0u || offset >= stagingBytes()) return skipped();
  return loadObject(stagingAddress(offset), JOB.movedType);
}

void storeReferences(uint64_t address, Object object, uint lane) {
  if (lane == 0u) storeHeader(address, object.header);
  for (uint i = lane; i < object.header.primitives; i += JOB.lanes) {
    uint64_t source = element(object.source.address, i, object.source.stride);
    storeWord(element(address + kPayloadOffset, i, 8u), loadBytes(source, 4u));
    storeWord(element(address + kPayloadOffset + 4u, i, 8u), loadBytes(source + 4u, 4u));
  }
}

void storeObject(uint64_t address, Object object, uint lane) {
  if (kVariant == kOpMove) {
    copyObject(address, object);
  } else if (kVariant == kOpBottomLevel) {
    storeReferences(address, object, lane);
  } else if (kVariant == kOpGetIndices) {
    copyWords(address, object.source, 4u, 3u * object.header.primitives);
  } else {
    storeTriangles(address, object);
  }
}

void main() {
  table = JOB.table;
  uint lanes = kVariant == kOpBottomLevel ? JOB.lanes : 1u;
  for (Turns turns = turnsOf(JOB.count * lanes); turns.left != 0u; turns = nextTurn(turns)) {
    uint index = turns.job / lanes;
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
    fits = fits && isAligned(destination, JOB.alignment) && canAccess(destination, size);
    if (fits) storeObject(destination, object, turns.job % lanes);
  }
}
