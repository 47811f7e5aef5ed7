// The commands that use cluster objects: TLAS builds and traces.
#include "validation/intercepts/intercepts.h"
#include "validation/intercepts/named_hook.h"
#include "validation/rules/pipeline_rules.h"
#include "validation/state/validated_device.h"
#include "vk/top_level_builds.h"

namespace clasp::validation {
namespace {

using BuildInfo = VkAccelerationStructureBuildGeometryInfoKHR;
using BuildRange = VkAccelerationStructureBuildRangeInfoKHR;

void skipTopLevel(ValidatedDevice& device, const BuildInfo& info, const char* command) {
  if (info.type != VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR) return;
  device.checks->topLevels.markUnknown(handleBits(info.dstAccelerationStructure));
  device.tallies.addGap(kGapTopLevel, 1, command);
}

VKAPI_ATTR void VKAPI_CALL CmdBuildAccelerationStructuresKHR(VkCommandBuffer handle, uint32_t count,
                                                             const BuildInfo* infos, const BuildRange* const* ranges) {
  auto& device = ValidatedDevice::of(handle);
  ValidatedCommandBuffer* buffer = ValidatedCommandBuffer::find(handle);
  for (uint32_t i = 0; i < count; ++i) {
    const VkAccelerationStructureGeometryKHR* geometry = plainInstancesOf(infos[i]);
    if (geometry != nullptr && buffer != nullptr && buffer->acceptsDispatches()) {
      device.checks->checkTopLevel(*buffer, infos[i], geometry->geometry.instances, *ranges[i], i);
    } else {
      skipTopLevel(device, infos[i], "vkCmdBuildAccelerationStructuresKHR");
    }
  }
  device.vk.CmdBuildAccelerationStructuresKHR(handle, count, infos, ranges);
}

template <auto Next, CommandName Name, typename... Args>
VKAPI_ATTR void VKAPI_CALL trace(VkCommandBuffer handle, Args... args) {
  ValidatedCommandBuffer* buffer = ValidatedCommandBuffer::find(handle);
  ValidatedDevice& device = buffer != nullptr ? buffer->validatedDevice() : ValidatedDevice::of(handle);
  if (buffer != nullptr && mustNotTraceClusters(device.pipelines.traitsOf(buffer->state.rayTracingPipeline)) &&
      buffer->acceptsDispatches()) {
    device.checks->checkTrace(*buffer, Name.text,
                              std::string_view(Name.text).ends_with("NV") ? kFaultTraceNv : kFaultTrace);
  }
  (device.vk.*Next)(handle, args...);
}

// A TLAS that is written in any other way may or may not hold clusters, which keeps the trace rules from guessing.

template <auto Next, const auto& Note, typename Result, typename Handle, typename... Args>
VKAPI_ATTR Result VKAPI_CALL unseenWrite(Handle handle, Args... args) {
  auto& device = ValidatedDevice::of(handle);
  Note(device, args...);
  return (device.vk.*Next)(handle, args...);
}

constexpr auto kIndirectBuild = [](ValidatedDevice& device, uint32_t count, const BuildInfo* infos,
                                   auto... /*ranges*/) {
  for (const BuildInfo& info : std::span(infos, count)) {
    skipTopLevel(device, info, "vkCmdBuildAccelerationStructuresIndirectKHR");
  }
};

constexpr auto kCopy = [](ValidatedDevice& device, const VkCopyAccelerationStructureInfoKHR* info) {
  device.checks->topLevels.markCopy(handleBits(info->src), handleBits(info->dst));
};

constexpr auto kDeserialize = [](ValidatedDevice& device, const VkCopyMemoryToAccelerationStructureInfoKHR* info) {
  device.checks->topLevels.markUnknown(handleBits(info->dst));
};

constexpr auto kForeignBuild = [](ValidatedDevice& device, auto... /*arguments*/) {
  device.checks->topLevels.markUnknown(0);
};

}  // namespace

#define CLASP_UNSEEN(name, note) CLASP_HOOK_AS(name, unseenWrite<&DeviceDispatch::name, note>)

HookTable downstreamHooks() {
  static const Hook hooks[] = {
      CLASP_HOOK(CmdBuildAccelerationStructuresKHR),
      CLASP_NAMED_HOOK(CmdTraceRaysKHR, trace),
      CLASP_NAMED_HOOK(CmdTraceRaysIndirectKHR, trace),
      CLASP_NAMED_HOOK(CmdTraceRaysIndirect2KHR, trace),
      CLASP_NAMED_HOOK(CmdTraceRaysNV, trace),
      CLASP_UNSEEN(CmdBuildAccelerationStructuresIndirectKHR, kIndirectBuild),
      CLASP_UNSEEN(CmdCopyAccelerationStructureKHR, kCopy),
      CLASP_UNSEEN(CmdCopyMemoryToAccelerationStructureKHR, kDeserialize),
      CLASP_UNSEEN(CmdBuildAccelerationStructureNV, kForeignBuild),
      CLASP_UNSEEN(CmdBuildPartitionedAccelerationStructuresNV, kForeignBuild),
      CLASP_UNSEEN(BuildAccelerationStructuresKHR, kForeignBuild),
      CLASP_UNSEEN(CopyAccelerationStructureKHR, kForeignBuild),
      CLASP_UNSEEN(CopyMemoryToAccelerationStructureKHR, kForeignBuild),
  };
  return hooks;
}

}  // namespace clasp::validation
