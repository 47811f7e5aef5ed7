#version 460
#extension GL_GOOGLE_include_directive : require
// The first pass of a command that has no operands to resolve.
#include "validation/ledger/ledger.glsl"

void main() {
  if (beginCommand() && laneIndex() == 0u) beginLedgerWithItems();
  flushGroup();
}
