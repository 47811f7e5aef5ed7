// What the size queries and the build commands of both extensions do around their own rules.
#pragma once

#include "validation/engine/validated_device.h"

namespace clasp::validation {

using SizesInfo = VkAccelerationStructureBuildSizesInfoKHR;

[[gnu::cold]] void rejectQueryDevice(VkDevice handle, uint32_t fault, const char* command, SizesInfo* sizes);

/// Null, with the fault reported, if the handle is dead.
inline ValidatedDevice* deviceForQuery(VkDevice handle, uint32_t fault, const char* command, SizesInfo* sizes) {
  Device* found = Device::find(handleBits(handle));
  if (found != nullptr && found->handle == handle && found->usesClusters) [[likely]] {
    return static_cast<ValidatedDevice*>(found);
  }
  rejectQueryDevice(handle, fault, command, sizes);
  return nullptr;
}

/// True, with the sizes zeroed, if the call must be skipped.
[[gnu::cold]] bool reportQuery(ValidatedDevice& device, const char* command, const Findings& findings,
                               SizesInfo* sizes);

inline void raiseTo(std::atomic<uint32_t>& largest, uint32_t value) {
  uint32_t before = largest.load(std::memory_order_relaxed);
  while (value > before && !largest.compare_exchange_weak(before, value)) continue;
}

/// The handle is dead, and that is reported, unless the layer once ran out of memory and has been missing command
/// buffers since. Then this returns the device, and the build goes ahead unchecked.
[[gnu::cold]] ValidatedDevice* deviceOfUnknownBuffer(VkCommandBuffer handle, uint32_t fault, const char* command);

struct RecordingFaults {
  uint32_t queueFamily;
  uint32_t notRecording;
  uint32_t inRenderPass;
  uint32_t suspended;
  uint32_t inVideoCoding;
};

inline void checkCommandBuffer(const CommandBuffer& buffer, const RecordingFaults& faults, Findings& findings) {
  const RecordingState& state = buffer.state;
  if ((buffer.queueFlags & VK_QUEUE_COMPUTE_BIT) == 0)
    findings.add(faults.queueFamily, buffer.queueFamily, buffer.queueFlags);
  if (!state.recording) return findings.add(faults.notRecording);
  if (state.inRenderPass) findings.add(faults.inRenderPass);
  if (state.suspended) findings.add(faults.suspended);
  if (state.inVideoCoding) findings.add(faults.inVideoCoding);
}

/// What the host found in a build that it is about to record.
struct HostVerdict {
  uint32_t blamedOperands = 0;
  uint32_t findings = 0;
  /// The ID of the first fatal finding.
  const char* fatal = nullptr;
};

HostVerdict verdictOf(const ValidatedDevice& device, const Findings& findings, uint32_t blamedOperands);

inline bool dropsOnHost(const ValidatedDevice& device, const HostVerdict& verdict) {
  return verdict.fatal != nullptr && device.checks != nullptr && device.settings.dropInvalidBuilds;
}

/// Counts the build too. True if the call must be skipped.
bool reportBuild(const CommandBuffer& buffer, const char* command, const char* inputPath, const Findings& findings,
                 bool drops);

}  // namespace clasp::validation
