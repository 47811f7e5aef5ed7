#version 460
#extension GL_GOOGLE_include_directive : require
// Copies a TLAS's instances, making inactive each one whose BLAS the driver did not build and so could not follow.
// Variant 1 reads an array of pointers.
#include "simulator/shaders/job.glsl"

const uint kInstanceBytes = 64u;

void main() {
  table = JOB.table;
  for (uint index = threadIndex(); index < JOB.maxCount; index += threadCount()) {
    uint64_t source = JOB.resolved[kRecordArray] + index * JOB.recordStride;
    bool readable = index < JOB.count;
    if (kVariant == 1u && readable) {
      source = loadAddress(source);
      readable = canAccess(source, kInstanceBytes);
    }
    uint64_t copy = element(JOB.instanceCopies, index, kInstanceBytes);
    for (uint offset = 0u; offset < kInstanceBytes; offset += 16u) {
      Quad(copy + offset).value = readable ? loadQuad(source + offset) : uvec4(0u);
    }
    uint64_t reference = loadAddress(copy + 56u);
    if (readable && findRange(reference, 1u, kRangeOrdinary, 0u, kAnyTime).fit != kFitGood) storeAddress(copy + 56u, 0u);
  }
}
