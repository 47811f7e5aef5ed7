// Shares out the memory for dumps. Set `areaAddress` first.
#include "validation/dump/protocol.h"

layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer AreaRef { CaptureArea value; };

uint64_t areaAddress;

#define AREA AreaRef(areaAddress).value

/// The bytes that a capture may ask for. One build must leave room for others.
uint captureRoom() { return min(AREA.bytes - min(AREA.used, AREA.bytes), AREA.bytes / 4u); }

/// For one lane. Returns the capture's slot, or kMostCaptures.
uint openCapture(Capture capture) {
  bool fits = AREA.captures < kMostCaptures && (capture.records != 0u || capture.readable == 0u);
  capture.offset = fits ? atomicAdd(AREA.used, capture.bytes) : 0u;
  capture.number = COMMAND.number;
  capture.execution = LIVE_COMMAND.sums.started;
  uint slot = fits && capture.offset + capture.bytes <= AREA.bytes ? atomicAdd(AREA.captures, 1u) : kMostCaptures;
  if (slot < kMostCaptures) AREA.directory[slot] = capture; else atomicAdd(AREA.refused, 1u);
  memoryBarrierBuffer();
  return min(slot, kMostCaptures);
}
