#version 460
#extension GL_GOOGLE_include_directive : require
// Copies a TLAS's instances, making inactive each one whose BLAS the driver did not build and so could not follow.
// The variants are InstancesStep's values.
#include "simulator/objects/objects.glsl"

const uint kCopyFromPointers = 1u;
const uint kFillGaps = 2u;

uint64_t copyOf(uint index) { return element(JOB.instanceCopies, index, kInstanceBytes); }

void store(uint index, uint64_t source, bool readable) {
  for (uint offset = 0u; offset < kInstanceBytes; offset += 16u) {
    storeQuad(copyOf(index) + offset, readable ? loadQuad(source + offset) : uvec4(0u));
  }
}

void copyInstance(uint index) {
  uint64_t source = JOB.resolved[kRecordArray] + index * JOB.recordStride;
  bool readable = index < JOB.count;
  if (kVariant == kCopyFromPointers && readable) {
    source = loadAddress(source);
    readable = canAccess(source, kInstanceBytes);
  }
  store(index, source, readable);
  uint64_t reference = copyOf(index) + byteOffsetOf(kInstanceReferenceField);
  if (readable && isDriversOwn(loadAddress(reference))) {
    if (valueOf(loadQuad(copyOf(index) + quadOffsetOf(kInstanceMaskField)), kInstanceMaskField) != 0u) {
      atomicMax(JOB.lastOrdinary, index);
    }
  } else {
    storeAddress(reference, 0u);
  }
}

/// Lavapipe loses the active instances that follow an inactive one, and masking it out is no better. So it becomes a
/// twin of an active one, shrunk to a point that no ray will pass through.
void fillGap(uint index) {
  if (!kRunsOnCpu || index >= JOB.lastOrdinary) return;
  if (loadAddress(copyOf(index) + byteOffsetOf(kInstanceReferenceField)) != 0u) return;
  const float kScale = 1e-12;
  store(index, copyOf(JOB.lastOrdinary), true);
  storeQuad(copyOf(index), floatBitsToUint(vec4(kScale, 0.0, 0.0, 0.7310586)));
  storeQuad(copyOf(index) + 16u, floatBitsToUint(vec4(0.0, kScale, 0.0, 0.2689414)));
  storeQuad(copyOf(index) + 32u, floatBitsToUint(vec4(0.0, 0.0, kScale, 0.5772157)));
}

void main() {
  table = JOB.table;
  for (uint index = threadIndex(); index < JOB.maxCount; index += threadCount()) {
    if (kVariant == kFillGaps) fillGap(index); else copyInstance(index);
  }
}
