#version 460
#extension GL_GOOGLE_include_directive : require
// Copies the watched ranges before a dispatch, and finds the first word of each that it has changed.
#include "validation/ledger/ledger.glsl"
#include "validation/engine/finish.glsl"
#include "validation/features/barriers/protocol.h"

// The host may rewrite the watch between the two passes, so the first leaves a hash of where it read.
layout(buffer_reference, std430, buffer_reference_align = 16) buffer PlacesRef { uint places[kMostProbedRanges]; };

#define OWN_PLACES PlacesRef(workAddress + kOwnWorkOffset)

shared uint groupChanged;
shared uint64_t groupStart;
shared uint groupWords;
shared uint groupStep;

void chooseWords(uint range) {
  uint64_t start = WATCH.bounds[2u * range] & ~uint64_t(3u);
  uint64_t bytes = WATCH.bounds[2u * range + 1u] - start;
  RangeMatch memory = findMemory(start, bytes, 0u, 0u, kAnyTime);
  // A declared extent may be longer than its buffer.
  bool readable = memory.fit == kFitGood || (memory.fit == kFitTooShort && (memory.flags & kRangeSparse) == 0u);
  uint words = readable ? uint(min(min(bytes + 3u, memory.room) / 4u, uint64_t(kNone >> 1u))) : 0u;
  // Odd, so that it meets every field of a record. The first half of the samples are the first words, which are in use
  // whatever the count.
  groupStep = words > kProbedWords ? (words - kProbedWords / 2u) / (kProbedWords / 2u) - 1u | 1u : 1u;
  groupStart = start;
  groupWords = min(words, kProbedWords);
  groupChanged = kNone;
}

uint wordOf(uint sampleIndex) {
  uint dense = kProbedWords / 2u;
  return sampleIndex < dense ? sampleIndex : dense + (sampleIndex - dense) * groupStep + EARLIER_WORK.stamp % groupStep;
}

void main() {
  bool runs = startLedgerPass();
  uint room = runs ? EARLIER_WORK.itemCapacity * kItemBytes / (4u * kProbedWords) : 0u;
  uint ranges = runs ? min(min(EARLIER_WORK.watched[0], kMostProbedRanges), room) : 0u;
  for (uint range = groupIndex(); range < ranges; range += groupCount()) {
    uint64_t copy = element(EARLIER_WORK.items, range, 4u * kProbedWords);
    if (laneIndex() == 0u) chooseWords(range);
    barrier();
    for (uint i = laneIndex(); i < groupWords; i += kGroupSize) {
      uint value = loadWord(element(groupStart, wordOf(i), 4u));
      if (kVariant == kProbeBefore) storeWord(copy + 4u * i, value);
      if (kVariant == kProbeAfter && value != loadWord(copy + 4u * i)) atomicMin(groupChanged, wordOf(i));
    }
    barrier();
    if (laneIndex() == 0u) {
      uint place = mix32(mix64(groupStep, groupStart), groupWords);
      if (kVariant == kProbeBefore) OWN_PLACES.places[range] = place;
      if (groupChanged != kNone && OWN_PLACES.places[range] == place) {
        claimTouch(kFirstSampleTouch + range, Touch(groupStart + 4u * uint64_t(groupChanged), uint64_t(4u), kTouchWrites, kNoRecord, 0u, 0u));
      }
    }
    barrier();
  }
  if (kVariant == kProbeAfter && isLastGroup(kAfterBuild)) finishCommand();
}
