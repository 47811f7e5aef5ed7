#pragma once

#include <atomic>

#include "gpu/injection.h"
#include "validation/device/monitor.h"
#include "validation/device/sparse_unbinds.h"
#include "validation/device/top_levels.h"
#include "validation/rules/build_rules.h"

namespace clasp::validation {

class Recorder;

/// What the host found in a build that it is about to record.
struct HostVerdict {
  uint32_t blamedOperands = 0;
  uint32_t findings = 0;
  bool fatal = false;
};

/// Adds the checking passes to the program's command buffers, and owns what they share.
class DeviceChecks {
 public:
  DeviceChecks(ValidatedDevice& device, const VkDeviceCreateInfo& info);

  /// Records the checks and, between them, the build. False, with nothing recorded, if it cannot be checked.
  bool recordBuild(ValidatedCommandBuffer& buffer, const CommandsInfo& info, const Operation& operation,
                   HostVerdict verdict) noexcept;
  /// These two record only checks, which go before the program's command.
  void checkTopLevel(ValidatedCommandBuffer& buffer, const VkAccelerationStructureBuildGeometryInfoKHR& info,
                     const VkAccelerationStructureGeometryInstancesDataKHR& instances,
                     const VkAccelerationStructureBuildRangeInfoKHR& range, uint32_t infoIndex) noexcept;
  void checkTrace(ValidatedCommandBuffer& buffer, const char* name, uint32_t fault) noexcept;

  /// For builds that the ledger will not see.
  void degradeLedger(uint32_t health) noexcept;

 private:
  template <typename Record>
  bool tryToRecord(ValidatedCommandBuffer& buffer, const char* name, const Operation& operation,
                   Record record) noexcept;
  void warnOfQuery(ValidatedCommandBuffer& buffer, const char* name) noexcept;
  Scope startOf(VkPipelineStageFlags stage) const;
  uint32_t reserveUpTo(Recorder& recorder, uint64_t Command::* part, uint64_t count, uint32_t itemBytes) const;
  void planRecords(Recorder& recorder) const;
  void planOutputs(Recorder& recorder);
  bool wantsSweep();

  ValidatedDevice& device_;
  const VkDeviceSize budget_;
  GpuBlock contextBlock_;
  GpuBlock ledger_;
  uint32_t pageCount_ = 0;
  std::atomic<uint32_t> commandsRecorded_{0};
  std::mutex healthMutex_;
  uint32_t health_ = kLedgerWhole;
  std::atomic<uint32_t> releasesSeen_{0};
  std::atomic<int64_t> pagesToSweep_{0};
  std::atomic<bool> warnedOfQuery_{false};

 public:
  TopLevels topLevels;
  SparseUnbinds unbinds;
  /// Query pools that count compute shader invocations.
  HandleMap<bool> invocationPools;
  Monitor monitor;
};

}  // namespace clasp::validation
