#version 460
#extension GL_GOOGLE_include_directive : require
// Follows a command's indirections and reads its count. A command whose arrays are unusable gets a count of 0.
#include "simulator/objects/job.glsl"

uint64_t arrayBytes(uint count, uint64_t stride, uint elementBytes) {
  return stride > kNone || !isAligned(stride, 4u) ? ~uint64_t(0u) : (count - 1u) * stride + elementBytes;
}

uint64_t bytesNeeded(uint member, uint count) {
  switch (member) {
    case kCountWord: return 4u;
    case kRecordArray: return arrayBytes(count, JOB.recordStride, JOB.recordBytes);
    case kSizeArray: return arrayBytes(count, JOB.sizeStride, 4u);
    case kAddressArray: return arrayBytes(count, JOB.addressStride, 8u);
    case kScratchData: return JOB.scratchBytes;
    default: return 0u;  // Each implicit destination is checked when it is written.
  }
}

bool isRequired(uint member) {
  switch (member) {
    case kCountWord: return false;
    case kSizeArray: return JOB.mode == kModeSizes;
    case kAddressArray: return JOB.mode == kModeExplicit;
    case kImplicitData: return JOB.mode == kModeImplicit;
    case kScratchData: return JOB.scratchBytes != 0u;
    default: return true;
  }
}

void main() {
  if (threadIndex() != 0u) return;
  table = enterTable(TableRootRef(JOB.tableRoot));
  uint count = JOB.maxCount;
  [[dont_unroll]] for (int member = int(kCountWord); member >= 0 && count != 0u; --member) {
    uint64_t address = JOB.given[member];
    if (address != 0u && (JOB.indirect >> member & 1u) != 0u) {
      if (canAccess(address, 8u)) address = loadAddress(address); else count = 0u;
    }
    if (count != 0u && address != 0u && !canAccess(address, bytesNeeded(member, count))) count = 0u;
    if (address == 0u && isRequired(member)) count = 0u;
    if (member == kCountWord && address != 0u && count != 0u) count = min(count, loadWord(address));
    JOB.resolved[member] = address;
  }
  JOB.table = table;
  JOB.count = count;
  JOB.stagedBytes = JOB.lastOrdinary = 0u;
}
