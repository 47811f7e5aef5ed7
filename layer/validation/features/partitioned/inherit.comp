#version 460
#extension GL_GOOGLE_include_directive : require
// Tells the ledger what a partitioned build writes, and gives the destination its source's slots.
#include "validation/features/partitioned/build.glsl"
#include "validation/ledger/writing.glsl"

uint stripesOf(uint member) {
  return isUsable(member) ? uint(min((ARGUMENTS.bytes[member] - 1u) / kPartitionedStripeBytes + 1u, uint64_t(kNone >> 2u))) : 0u;
}

void writeStripe(uint member, uint part) {
  Stripe stripe;
  stripe.start = ARGUMENTS.address[member];
  stripe.from = stripe.start + uint64_t(part) * kPartitionedStripeBytes;
  stripe.end = min(stripe.from + kPartitionedStripeBytes, stripe.start + ARGUMENTS.bytes[member]);
  stripe.effect = member == kDestinationData ? kReplaces : kKills;
  stripe.killer = killerFor(COMMAND.number, member == kDestinationData ? kByObject : kByScratch);
  stripe.size = uint(min(ARGUMENTS.bytes[member], uint64_t(kNone)));
  stripe.array = arrayFor(kKindPartitioned, stripe.size);
  overwrite(stripe);
  if (stripe.lastUser != 0u) touch(subjectOfMember(member), 0u, kNone, stripe.from, stripe.end - stripe.from, true, stripe.lastUser);
  uint shape = shapeOf(kKindPartitioned, PLAN.scale, PLAN.scale != 0u ? kRowUnits * (rowCount() + 1u) : 0u);
  if (member == kDestinationData && !enter(stripe, Entry(0u, stripe.size, VIEW.serial, COMMAND.number, 0u, shape, 0u, 0u))) {
    noteGap(kGapBudget);
    doubt(stripe.start, 1u);
  }
}

/// The partitions are counted anew by the survey. Returns whether the slot holds clusters.
bool inheritRow(uint index) {
  uvec4 slot = uvec4(0u);
  uint64_t place = 0u;
  // A loop, because drivers inline every call of placeOfUnit().
  [[dont_unroll]] for (uint step = index < min(PLAN.sourceSlots, ARGUMENTS.slots) ? 0u : 1u; step < 2u; ++step) {
    place = placeOfUnit(step == 0u ? PLAN.source : ARGUMENTS.address[kDestinationData], step == 0u ? PLAN.sourceScale : PLAN.scale,
                        kRowUnits * (index + 1u), step != 0u);
    if (place == 0u) WORK.counters[kRowsLost] = 1u;
    if (step == 0u && place != 0u) slot = loadAlignedQuad(place);
  }
  if (place == 0u) return false;
  storeQuad(place, slot);
  storeQuad(place + 16u, uvec4(0u));
  return (slot[kSlotLow] & kHoldsClusters) != 0u;
}

void main() {
  if (startWritingPass()) {
    // Nothing else can be inside a TLAS that is alive.
    uint own = PLAN.isSteady != 0u ? 1u : stripesOf(kDestinationData);
    [[dont_unroll]] for (uint job = threadIndex(); job < own + stripesOf(kOwnScratch); job += threadCount()) {
      writeStripe(job < own ? kDestinationData : kOwnScratch, job < own ? job : job - own);
    }
    uint rows = PLAN.isSteady == 0u && PLAN.scale != 0u ? rowCount() + 1u : 0u;
    uint clusters = 0u;
    for (uint row = threadIndex(); row < rows; row += threadCount()) clusters += uint(inheritRow(row - 1u));
    if (clusters != 0u) atomicAdd(WORK.counters[kClusterSlotsAdded], clusters);
  }
  if (endWritingPass(kBeforeBuild) && laneIndex() == 0u) reportToHost();
}
