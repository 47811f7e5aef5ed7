#version 460
#extension GL_GOOGLE_include_directive : require
// After a partitioned build: says that it has finished.
#include "validation/features/partitioned/build.glsl"
#include "validation/dump/area.glsl"

void main() {
  if (startPass() && laneIndex() == 0u && PLAN.capture < kMostCaptures) {
    areaAddress = perLane(ARGUMENTS.dumpArea);
    AREA.directory[PLAN.capture].state = kHasOutputs;
    memoryBarrierBuffer();
  }
  if (isLastGroup(kAfterBuild)) finishCommand();
}
