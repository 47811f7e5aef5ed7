#version 460
#extension GL_GOOGLE_include_directive : require
// Ends a job, and the device too if the settings chose this build.
#include "simulator/objects/job.glsl"

void main() {
  if (threadIndex() != 0u) return;
  leaveTable(TableRootRef(JOB.tableRoot));
  if (JOB.losesDevice == 0u) return;
  StatusRef status = StatusRef(JOB.status);
  if (status.value.faultAddress == 0u) status.value.faultAddress = JOB.given[kRecordArray];
  status.value.lost = 1u;
}
