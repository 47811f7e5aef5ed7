#pragma once

#include "validation/engine/device_checks.h"
#include "validation/ledger/doubts.h"
#include "validation/ledger/sweeper.h"
#include "validation/ledger/top_levels.h"

namespace clasp::validation {

/// The host's side of the ledger (see layout.h): it keeps the pool ahead of the work, and says what is in doubt.
class Ledger : public Feature<Ledger, ValidatedDevice> {
 public:
  explicit Ledger(ValidatedDevice& host);
  /// As GpuContext::start().
  void start();

  /// The first pass of a command that has none of its own.
  static Pass beginPass();
  /// The bytes of ledger for objects that fill this much memory, if none is smaller than a coarse cell.
  static uint64_t shadowOf(uint64_t objectBytes) { return objectBytes / 7; }
  /// The most that an object with facts needs beyond its shadow, if it lies far from any other.
  static constexpr uint64_t kLoneObjectBytes = uint64_t{3} * kBlockBytes;

  /// For Demand::ledgerCeiling: what any objects and facts could take, in buffers of at least this size.
  static uint64_t ceilingFor(const BufferTotals& totals, uint64_t leastBytes = 0) {
    return 2 * shadowOf(std::max<uint64_t>(totals.objectBytes, leastBytes)) +
           (totals.objectRanges + kBlocksPerChunk) * kLoneObjectBytes;
  }

  /// The command buffer may write objects there, in a command that has no checks.
  static void noteUnseen(const CommandBuffer& buffer, AddressRange range);
  uint64_t capacityBytes() const { return uint64_t{capacity_} * kBlockBytes; }
  /// The most units of facts that are in the ledger, or are about to be.
  uint64_t mostFacts() const {
    return (capacityBytes() + checks_.monitor.ledgerDemand() + shadowOf(device.buffers.totals().objectBytes)) /
           sizeof(uint64_t);
  }

 private:
  LedgerRoot& root() const { return *root_.as<LedgerRoot>(); }
  LedgerStatus& status() const { return *status_.as<LedgerStatus>(); }
  void prepare(VkQueue queue) noexcept;
  bool wantsSweep(uint64_t used, uint64_t demand) const;
  void grow(uint64_t blocks);
  void learnFromStatus() noexcept;

  DeviceChecks& checks_;
  GpuMemory& memory_;
  GpuBlock root_;
  GpuBlock status_;
  const uint64_t mostBlocks_;
  std::mutex mutex_;
  std::vector<GpuBlock> segments_;
  std::atomic<uint32_t> capacity_{0};
  /// One more than the family of each queue on which checks have run.
  HandleMap<uint32_t> families_;
  Sweeper sweeper_;

 public:
  HostDoubts doubts;
  TopLevels topLevels{memory_};
};

}  // namespace clasp::validation
