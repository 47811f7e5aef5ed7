#version 460
#extension GL_GOOGLE_include_directive : require
// Copies a partitioned build's records to the host, packed, and one type after another. The capture's addresses are those of
// the three arrays, and then each one's stride above the number that were copied.
#include "validation/features/partitioned/build.glsl"
#include "validation/dump/area.glsl"

void choose() {
  if (ARGUMENTS.dumps != kDumpAlways && LIVE_COMMAND.sums.findings == PLAN.findingsBefore) return;
  Capture capture;
  capture.readable = capture.records = capture.bytes = capture.state = 0u;
  uint room = captureRoom();
  for (uint type = 0u; type < kArgumentTypes; ++type) {
    uint copied = min(PLAN.counts[type], (room - capture.bytes) / argumentBytes(type));
    capture.address[type] = PLAN.counts[type] != 0u ? PLAN.arguments[type] : uint64_t(0u);
    capture.address[kArgumentTypes + type] = packUint2x32(uvec2(copied, PLAN.strides[type]));
    capture.readable += PLAN.counts[type];
    capture.records += copied;
    capture.bytes += copied * argumentBytes(type);
  }
  capture.count = capture.readable + PLAN.unreadable;
  LIVE_PLAN.capture = openCapture(capture);
}

void copyRecords() {
  uint64_t target = areaAddress + AREA.directory[PLAN.capture].offset;
  for (uint type = 0u; type < kArgumentTypes; ++type) {
    uint each = argumentBytes(type) / 4u;
    uint words = uint(AREA.directory[PLAN.capture].address[kArgumentTypes + type]) * each;
    for (uint word = threadIndex(); word < words; word += threadCount()) {
      storeWord(element(target, word, 4u), loadWord(element(PLAN.arguments[type], word / each, PLAN.strides[type]) + word % each * 4u));
    }
    target += 4u * words;
  }
}

void main() {
  bool runs = startPass();
  areaAddress = perLane(ARGUMENTS.dumpArea);
  if (kVariant == kChoosePass) {
    if (runs && laneIndex() == 0u) choose();
    return;
  }
  bool captures = runs && PLAN.capture < kMostCaptures;
  if (captures) copyRecords();
  if (isLastGroup(kBeforeBuild) && captures && laneIndex() == 0u) {
    AREA.directory[PLAN.capture].state = kHasInputs;
    memoryBarrierBuffer();
  }
}
