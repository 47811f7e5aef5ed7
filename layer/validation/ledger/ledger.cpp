#include "validation/ledger/ledger.h"

#include <algorithm>
#include <bit>

#include "spirv/validation/ledger.h"

namespace clasp::validation {
namespace {

static_assert(offsetof(LedgerRoot, trees) == kTreesOffset && offsetof(LedgerRoot, bitsSeen) == 0);
static_assert(sizeof(LedgerView) == sizeof(Work::ledgerView) && offsetof(Work, ledgerView) == 0);

constexpr uint64_t kChunkBytes = uint64_t{kBlocksPerChunk} * kBlockBytes;
/// For the trees' inner blocks.
constexpr uint64_t kSpareBlocks = 64;

struct UnseenWrites final : CommandBufferPart {
  explicit UnseenWrites(const CommandBuffer& /*buffer*/) {}
  void reset() noexcept override { unseen = {}; }
  void execute(const CommandBuffer& secondary) noexcept override { unseen.add(secondary.part<UnseenWrites>().unseen); }

  Unseen unseen;
};

}  // namespace

Ledger::Ledger(ValidatedDevice& host)
    : Feature(host),
      checks_(DeviceChecks::of(host)),
      memory_(GpuContext::of(host).memory),
      root_(memory_.allocate(Heap::kUpload, sizeof(LedgerRoot))),
      status_(memory_.allocate(Heap::kReadback, sizeof(LedgerStatus))),
      // The rest is for scratch memory, the address table and commands' arguments.
      mostBlocks_(std::min<uint64_t>(checks_.budget * 5 / 8 / kChunkBytes, kMostChunks) * kBlocksPerChunk),
      sweeper_(host, root_.address()),
      doubts(host, root().doubts[kHostDoubts]) {
  // No object is smaller than the 16 bytes of its fingerprint.
  const uint32_t granule =
      std::clamp(std::min({device.facts.alignmentOf(kKindCluster), device.facts.alignmentOf(kKindTemplate),
                           device.facts.alignmentOf(kKindBottomLevel)}),
                 16U, 32U);
  std::memset(&root(), 0, offsetof(LedgerRoot, chunks));
  root().status = status_.address();
  root().granuleShift = static_cast<uint32_t>(std::countr_zero(granule));
  root().blocksPromised = root().nextBlock = kFirstBlock;
  status() = {};
  checks_.context().ledger = root_.address();
}

void Ledger::start() {
  device.commandPools.addPart<UnseenWrites>();
  Monitor& monitor = checks_.monitor;
  auto& queues = device.require<QueueEvents>();
  queues.submitting.subscribe([&](VkQueue queue, const CommandBuffer& buffer) {
    const Unseen& unseen = buffer.part<UnseenWrites>().unseen;
    if (!unseen.ranges().empty()) doubts.open(queue, unseen, monitor.submissions());
    if (buffer.part<CheckedCommands>().steps.empty() || families_.find(handleBits(queue)) != 0) return;
    attempt([&] { families_.insert(handleBits(queue), buffer.queueFamily + 1); });
  });
  queues.aboutToSubmit.subscribe([this](VkQueue queue, VkFence fence) {
    doubts.noteFence(queue, fence);
    prepare(queue);
  });
  queues.waited.subscribe([this](const Wait& wait) { doubts.close(wait); });
  monitor.lostTrack.subscribe([&](VkQueue queue) { doubts.open(queue, Unseen::anywhere(), monitor.submissions()); });
  monitor.finished.subscribe([this](VkQueue queue, const Execution& execution, uint32_t /*findings*/) {
    doubts.closeBefore(queue, execution.submission);
    learnFromStatus();
  });
}

Pass Ledger::beginPass() { return {kBeginShader}; }

void Ledger::noteUnseen(const CommandBuffer& buffer, AddressRange range) {
  buffer.part<UnseenWrites>().unseen.add(range);
}

void Ledger::learnFromStatus() noexcept {
  // A shader's doubt ends when the clock reaches it.
  if (loadFromDevice(status().latestDoubt) > device.buffers.clock()) device.buffers.advanceClock();
  if (loadFromDevice(status().misplaced) != 0) device.buffers.expectObjectsAnywhere();
}

void Ledger::prepare(VkQueue queue) noexcept {
  // In this order, since an execution reports its blocks before it stops being pending.
  const uint64_t demand = divideUp<uint64_t>(checks_.monitor.ledgerDemand(), kBlockBytes);
  const uint64_t used = loadFromDevice(status().blocksUsed);
  const uint64_t wanted = std::min(used + demand + kSpareBlocks, mostBlocks_);
  const uint32_t family = families_.find(handleBits(queue));
  const bool sweeps = family != 0 && wantsSweep(used, demand);
  if (demand == 0 || (!sweeps && wanted <= capacity_)) return;
  const std::lock_guard lock(mutex_);
  // If either fails, the objects that find no room are counted then.
  if (sweeps) attempt([&] { sweeper_.submit(queue, family - 1); });
  if (wanted > capacity_) attempt([&] { grow(wanted - capacity_); });
}

/// Well before the pool must grow, or it would grow on garbage alone. New blocks pay for each sweep until it cannot.
bool Ledger::wantsSweep(uint64_t used, uint64_t demand) const {
  if (used < kBlocksPerChunk || device.buffers.lastRelease() == loadFromDevice(status().sweptAt)) return false;
  const bool hasGrown = used >= loadFromDevice(status().blocksAfterSweep) + used / 8;
  return used + demand + kSpareBlocks > mostBlocks_ || (hasGrown && 2 * (used + demand) > capacity_);
}

void Ledger::grow(uint64_t blocks) {
  const uint32_t before = capacity_;
  segments_.reserve(segments_.size() + 1);
  const uint64_t step = std::min(std::max<uint64_t>(blocks, before / 4), mostBlocks_ - before);
  GpuBlock segment = memory_.allocateUpTo(step * kBlockBytes, 0, kChunkBytes);
  const uint64_t chunks = std::min<uint64_t>(segment.size() / kChunkBytes, kMostChunks - before / kBlocksPerChunk);
  if (chunks == 0) return;
  for (uint64_t i = 0; i < chunks; ++i)
    root().chunks[before / kBlocksPerChunk + i] = segment.address() + i * kChunkBytes;
  segments_.push_back(std::move(segment));
  capacity_ = before + static_cast<uint32_t>(chunks) * kBlocksPerChunk;
  storeForDevice(root().capacity, capacity_);
}

}  // namespace clasp::validation
