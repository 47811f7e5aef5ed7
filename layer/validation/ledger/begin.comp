#version 460
#extension GL_GOOGLE_include_directive : require
// The first pass of a command that has no operands to resolve. All its scratch memory is for items.
#include "validation/ledger/ledger.glsl"

void main() {
  if (beginCommand() && laneIndex() == 0u) {
    beginLedger();
    uint64_t bytes;
    WORK.items = scratchOf(bytes);
    WORK.itemCapacity = uint(bytes / kItemBytes);
  }
  flushGroup();
}
