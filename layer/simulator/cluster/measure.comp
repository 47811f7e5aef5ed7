#version 460
#extension GL_GOOGLE_include_directive : require
// Works out each object's size. A move also copies its sources to scratch, which is what makes overlap safe.
#include "simulator/cluster/decode.glsl"

void main() {
  table = JOB.table;
  for (Turns turns = turnsOf(JOB.count); turns.left != 0u; turns = nextTurn(turns)) {
    uint index = turns.job;
    Object object = decode(index);
    uint size = object.header.size;
    if (JOB.mode == kModeSizes) {
      storeSize(index, size);
      continue;
    }
    if (kVariant == kOpMove && size != 0u) {
      uint bytes = kPayloadOffset + object.header.payloadBytes;
      uint offset = atomicAdd(JOB.stagedBytes, bytes);
      if (uint64_t(offset) + bytes > stagingBytes()) size = 0u;
      if (size != 0u) copyObject(stagingAddress(offset), object);
      storeWord(entryAddress(index) + 4u, offset);
    }
    storeWord(entryAddress(index), size);
  }
}
