#version 460
#extension GL_GOOGLE_include_directive : require
// A trace by a pipeline that does not allow clusters. The layer cannot see which TLAS the shaders choose, so it reports
// only when every one that they could choose holds cluster geometry.
#include "validation/device/shaders/check.glsl"
#include "validation/device/shaders/finish.glsl"

shared uint statesSeen;

void main() {
  if (laneIndex() == 0u) statesSeen = 0u;
  startPass();
  for (uint slot = laneIndex(); slot < CONTEXT.topLevelCount; slot += kGroupSize) {
    atomicOr(statesSeen, 1u << loadWord(element(CONTEXT.topLevels, slot, 4u)));
  }
  barrier();
  uint built = statesSeen & ~(1u << kTopLevelUnbuilt);
  if (laneIndex() == 0u && !groupIsContended) {
    if (built == 1u << kTopLevelClusters) {
      blame(COMMAND.subject, operation.address[kRecordArray], 0u);
    } else if (built > 1u << kTopLevelPlain) {
      noteGap(kGapTopLevel);
    }
  }
  if (!isLastGroup(kBeforeBuild)) return;
  finishChecks();
  finishCommand();
}
