#version 460
#extension GL_GOOGLE_include_directive : require
// After a build with explicit destinations: whether any of them ran over one of its own inputs.
#include "validation/features/cluster/shaders/records.glsl"

void main() {
  uint inputs = startRecords() != 0u ? min(WORK.counters[kInputsTaken], capacityOf(kInputsPart, kInputBytes)) : 0u;
  for (uint i = threadIndex(); i < inputs; i += threadCount()) {
    uint64_t listed = element(RESOLVED.part[kInputsPart], i, kInputBytes);
    uint64_t address = loadAddress(listed);
    uint bytes = loadWord(listed + 8u);
    uint64_t destination = findOwnObject(address, bytes, true);
    if (destination == 0u) continue;
    enterRecord(loadWord(listed + 12u));
    blame(kFaultOwnInputOverwritten, loadWord(listed + 16u), address, bytes, destination);
  }
  if (isLastGroup(kAfterBuild) && ARGUMENTS.dumps == 0u) finishCommand();
}
