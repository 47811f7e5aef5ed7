#version 460
#extension GL_GOOGLE_include_directive : require
// Lays implicit destinations end to end in record order, so that a run can be repeated exactly.
// Variant 0 sums within each block of records, and variant 1 across the blocks.
#include "simulator/objects/job.glsl"

void main() {
  uint count = JOB.count;
  uint blocks = count / kBlockRecords + uint(count % kBlockRecords != 0u);
  if (kVariant == 0u) {
    for (uint block = threadIndex(); block < blocks; block += threadCount()) {
      uint64_t sum = 0u;
      uint first = block * kBlockRecords;
      for (uint index = first; index < first + min(count - first, kBlockRecords); ++index) {
        storeAddress(entryAddress(index) + 8u, sum);
        sum += loadWord(entryAddress(index));
      }
      storeAddress(blockAddress(block), sum);
    }
  } else if (threadIndex() == 0u) {
    uint64_t sum = 0u;
    for (uint block = 0u; block < blocks; ++block) {
      uint64_t bytes = loadAddress(blockAddress(block));
      storeAddress(blockAddress(block), sum);
      sum += bytes;
    }
  }
}
