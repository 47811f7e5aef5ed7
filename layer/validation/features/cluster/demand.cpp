#include "validation/features/cluster/demand.h"

#include <algorithm>

#include "validation/features/cluster/protocol.h"
#include "validation/ledger/ledger.h"

namespace clasp::validation {
namespace {

static_assert(sizeof(Staged) == kStagedBytes && sizeof(Resolved) <= sizeof(Work::own));

/// Far more than any device has, and small enough to multiply.
constexpr uint64_t kMostBytes = uint64_t{1} << 44;
constexpr uint64_t kSmallestCluster = 256;
/// A template can be smaller than a coarse cell, and then its entry and its facts take more than it does.
constexpr uint64_t kSmallTemplateBytes = 512;

}  // namespace

Demand demandOfBuild(ValidatedDevice& device, const CheckedCommand& command) {
  const auto arguments = command.argumentsAs<BuildArguments>();
  const Operation& operation = arguments.described;
  const uint64_t count = operation.maxCount;
  Demand demand;
  for (uint32_t part = 0; part < kPartCount; ++part) {
    demand.scratchBytes += partBytes(part, operation, arguments.standIns, arguments.checksInputs, count);
  }
  if (operation.mode == kModeSizes || operation.op == kOpGetIndices || count == 0) return demand;

  const BufferTotals& totals = device.buffers.totals();
  const bool implicit = operation.mode == kModeImplicit;
  const uint64_t declared = operation.op == kOpMove ? operation.maxMovedBytes
                            : implicit              ? operation.resultBytes
                                                    : std::min(operation.resultBytes, kMostBytes / count) * count;
  const uint64_t written = std::min<uint64_t>(declared, totals.bytes);
  // If the buffers with the right usage are too small, the objects may be meant for others.
  uint64_t room = totals.objectBytes;
  if (implicit || room < count * kSmallestCluster) room = std::max(room, written);

  const uint64_t shadows = operation.kind == kKindCluster ? 1 : 2;
  const uint64_t small = operation.kind == kKindTemplate ? std::min(count * kSmallTemplateBytes, 2 * room) : 0;
  const uint64_t apart = (implicit ? 2 : count) * Ledger::kLoneObjectBytes;
  const uint64_t ranges = std::max<uint64_t>(totals.objectRanges + 2, std::min<uint64_t>(count, kBlocksPerChunk));
  demand.ledgerCeiling = Ledger::ceilingFor(totals, room) + (small != 0 ? 2 * room : 0);
  const uint64_t anywhere = shadows * Ledger::shadowOf(room) + small + ranges * Ledger::kLoneObjectBytes;
  demand.ledgerBytes = std::min(shadows * Ledger::shadowOf(written) + small + apart, anywhere);
  if (operation.kind == kKindTemplate && (operation.traits & kKeepsIndices) != 0) {
    // At the densest scale, facts take four times their object's bytes.
    demand.ledgerBytes += 4 * written;
    demand.ledgerCeiling += 4 * room;
  }
  return demand;
}

}  // namespace clasp::validation
