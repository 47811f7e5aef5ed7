// Gathers the command's footprint: see footprint.h.

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer WatchRef { Watch value; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer TouchRef { Touch value; };

#define WATCH WatchRef(perLane(COMMAND.watch)).value

const uint kSamplesLeftOut = 0x80000000u;

/// For one lane of the command's first pass.
void beginFootprint(uint executions) {
  bool has = COMMAND.footprint != 0u;
  WORK.stamp = mix32(COMMAND.number, executions);
  WORK.horizon = WORK.watched[0] = WORK.watched[1] = WORK.sampleMask = WORK.samplesTaken = 0u;
  WORK.touched[0] = WORK.touched[1] = 0u;
  if (!has) return;
  WORK.horizon = WATCH.horizon;
  WORK.watched[0] = min(WATCH.ends[0], kMostWatched);
  WORK.watched[1] = min(WATCH.ends[1], kMostWatched);
}

void storeTouch(uint slot, Touch touch) {
  touch.seal = sealOf(touch, WORK.stamp);
  TouchRef(element(COMMAND.footprint, slot, kTouchBytes)).value = touch;
}

/// The first to ask gets the slot.
void claimTouch(uint slot, Touch touch) {
  uint bit = 1u << slot % 32u;
  if ((WORK.touched[slot / 32u] & bit) == 0u && (atomicOr(WORK.touched[slot / 32u], bit) & bit) == 0u) storeTouch(slot, touch);
}

/// The position of a watched range that the access clashes with, or kNone.
uint findWatched(uint64_t address, uint64_t bytes, bool writes) {
  uint low = 0u;
  [[dont_unroll]] for (uint list = 0u; list <= uint(writes); ++list) {
    uint end = EARLIER_WORK.watched[list];
    [[dont_unroll]] for (uint high = end; low < high;) {
      uint middle = (low + high) / 2u;
      if (WATCH.bounds[2u * middle + 1u] <= address) low = middle + 1u; else high = middle;
    }
    if (low < end && WATCH.bounds[2u * low] < address + bytes) return low;
    low = end;
  }
  return kNone;
}

bool isSampled() { return (currentRecord & EARLIER_WORK.sampleMask) == 0u && COMMAND.footprint != 0u; }

/// The current record reads or writes the range. `bytes` and `other` are as in Touch.
/// `place` counts within the record's own list.
void touch(uint subject, uint index, uint place, uint64_t address, uint64_t bytes, bool writes, uint other) {
  if (COMMAND.footprint == 0u) return;
  uint slot = kNone;
  uint age = EARLIER_WORK.serial - other;
  if (other != 0u && age - 1u < EARLIER_WORK.horizon) {
    slot = kFirstObjectTouch + age % (kFirstWatchedTouch - kFirstObjectTouch);
  }
  // Most commands watch nothing, and most records are not sampled.
  if (EARLIER_WORK.watched[1] != 0u && (slot == kNone || (WORK.touched[0] >> slot & 1u) != 0u)) {
    uint watched = findWatched(address, roomOf(bytes), writes);
    if (watched != kNone) slot = kFirstWatchedTouch + watched % (kFirstSampleTouch - kFirstWatchedTouch);
  }
  if (isSampled() && place <= kSampledElements) {
    if (place == kSampledElements) {
      atomicOr(WORK.samplesTaken, kSamplesLeftOut);
    } else {
      uint taken = atomicAdd(WORK.samplesTaken, 1u) & ~kSamplesLeftOut;
      if (taken < kTouchSlots - kFirstSampleTouch) slot = kFirstSampleTouch + taken;
    }
  }
  uint what = subject | (writes ? kTouchWrites : 0u) | index << kTouchIndexShift;
  if (slot != kNone) claimTouch(slot, Touch(address, bytes, what, currentRecord, other, 0u));
}

/// For one lane of the command's first pass.
void sampleFrom(uint records) {
  WORK.sampleMask = records > kSampledRecords ? (2u << findMSB((records - 1u) / kSampledRecords)) - 1u : 0u;
}

/// For one lane of the command's last workgroup.
void endFootprint() {
  if (COMMAND.footprint == 0u) return;
  bool partial = WORK.sampleMask != 0u || WORK.samplesTaken > kTouchSlots - kFirstSampleTouch;
  uint64_t slots = packUint2x32(uvec2(WORK.touched[0], WORK.touched[1]));
  storeTouch(0u, Touch(slots, uint64_t(0u), uint(partial), 0u, WORK.serial, 0u));
  memoryBarrierBuffer();
}
