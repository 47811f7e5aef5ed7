#version 460
#extension GL_GOOGLE_include_directive : require
// Tells the ledger what a run of transfers and KHR builds has written.
#include "validation/ledger/ledger.glsl"
#include "validation/engine/finish.glsl"
#include "validation/ledger/writing.glsl"
#include "validation/features/overwrites/protocol.h"

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer ArgumentsRef { WriteArguments value; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer WriteRef { Write value; };

#define ARGUMENTS ArgumentsRef(commandAddress + kOwnArgumentsOffset).value

WriteRef writeAt(uint index) { return WriteRef(element(ARGUMENTS.list, index, 32u)); }

Write writeWithStripe(uint stripe) {
  uint low = 0u;
  for (uint high = ARGUMENTS.count; high - low > 1u;) {
    uint middle = (low + high) / 2u;
    if (writeAt(middle).value.firstStripe <= stripe) low = middle; else high = middle;
  }
  return writeAt(low).value;
}

void main() {
  uint stripes = startWritingPass() ? ARGUMENTS.stripes : 0u;
  for (uint job = threadIndex(); job < stripes; job += threadCount()) {
    Write write = writeWithStripe(job);
    uint size = uint(min(write.bytes, uint64_t(kNone)));
    Stripe stripe;
    stripe.start = write.address;
    stripe.from = write.address + uint64_t(job - write.firstStripe) * kWriteStripeBytes;
    stripe.end = min(stripe.from + kWriteStripeBytes, write.address + write.bytes);
    stripe.effect = write.isStructure != 0u && isOnGranule(write.address) ? kReplaces : kKills;
    stripe.killer = killerFor(write.number, write.cause);
    stripe.size = size;
    stripe.array = arrayFor(kKindOrdinary, size);
    overwrite(stripe);
    Entry entry = Entry(0u, size, VIEW.serial, write.number | (write.isStructure == 2u ? kIsTopLevel << kNumberBits : 0u), 0u, shapeOf(kKindOrdinary, 0u, 0u), 0u, 0u);
    if (stripe.effect == kReplaces && !enter(stripe, entry)) {
      noteGap(kGapBudget);
      doubt(write.address, 1u);
    }
  }
  if (!endWritingPass(kBeforeBuild)) return;
  if (laneIndex() == 0u) reportToHost();
  finishCommand();
}
