// Makes rays hit clusters: the program's TLAS builds become interludes, in which the host gives the driver stand-ins.
#include "simulator/trace/tracing.h"

#include "simulator/split/recording.h"
#include "vk/top_level_builds.h"

namespace clasp::simulator {
namespace {

using BuildInfo = VkAccelerationStructureBuildGeometryInfoKHR;
using BuildRange = VkAccelerationStructureBuildRangeInfoKHR;

enum class Level : uint8_t { kBottom, kUndecided, kTop, kBuiltTop };

struct Tracing : Feature<Tracing, SimulatedDevice> {
  explicit Tracing(SimulatedDevice& host);

  void noteTopLevel(VkAccelerationStructureKHR structure) {
    // An instance that names it must be left out, or rays crash the driver. A generic one may yet become a BLAS.
    if (levels.find(handleBits(structure)) == Level::kTop) device.buffers.removeStructure(structure);
    levels.insert(handleBits(structure), Level::kBuiltTop);
  }

  Scenes scenes{device, HitTable::of(device)};
  HandleMap<Level> levels;
};

bool isTopLevel(const BuildInfo& info) { return info.type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR; }

VKAPI_ATTR void VKAPI_CALL GetAccelerationStructureBuildSizesKHR(VkDevice handle,
                                                                 VkAccelerationStructureBuildTypeKHR type,
                                                                 const BuildInfo* info, const uint32_t* counts,
                                                                 VkAccelerationStructureBuildSizesInfoKHR* sizes) {
  const auto next = Tracing::of(handle).next.GetAccelerationStructureBuildSizesKHR;
  next(handle, type, info, counts, sizes);
  if (plainInstancesOf(*info) == nullptr) return;
  const uint32_t most = withRoomForParts(*counts);
  VkAccelerationStructureBuildSizesInfoKHR roomy = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  next(handle, type, info, &most, &roomy);
  sizes->accelerationStructureSize = std::max(sizes->accelerationStructureSize, roomy.accelerationStructureSize);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateAccelerationStructureKHR(VkDevice handle,
                                                              const VkAccelerationStructureCreateInfoKHR* info,
                                                              const VkAllocationCallbacks* allocator,
                                                              VkAccelerationStructureKHR* structure) {
  auto& self = Tracing::of(handle);
  const VkResult result = self.next.CreateAccelerationStructureKHR(handle, info, allocator, structure);
  if (result != VK_SUCCESS || info->type == VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR) return result;
  const bool tracked = attempt([&] {
    self.scenes.create(*structure, info->size);
    const bool isTop = info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;
    self.levels.insert(handleBits(*structure), isTop ? Level::kTop : Level::kUndecided);
  });
  if (tracked) return result;
  self.next.DestroyAccelerationStructureKHR(handle, *structure, allocator);
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL DestroyAccelerationStructureKHR(VkDevice handle, VkAccelerationStructureKHR structure,
                                                           const VkAllocationCallbacks* allocator) {
  auto& self = Tracing::of(handle);
  if (self.levels.find(handleBits(structure)) != Level::kBottom) {
    self.levels.erase(handleBits(structure));
    self.scenes.destroy(structure);
  }
  self.next.DestroyAccelerationStructureKHR(handle, structure, allocator);
}

void recordBuilds(Tracing& self, CommandBuffer& buffer, std::span<const BuildInfo> infos,
                  const BuildRange* const* ranges) {
  std::vector<SceneBuild> builds;
  for (size_t i = 0; i < infos.size(); ++i) {
    const BuildInfo& info = infos[i];
    const VkAccelerationStructureGeometryKHR* geometry = plainInstancesOf(info);
    if (geometry == nullptr || self.levels.find(handleBits(info.dstAccelerationStructure)) == Level::kBottom) {
      if (isTopLevel(info)) self.device.sayOnce("a TLAS with motion must not name a cluster BLAS");
      self.next.CmdBuildAccelerationStructuresKHR(buffer.handle, 1, &info, &ranges[i]);
      continue;
    }
    const auto& instances = geometry->geometry.instances;
    const bool isUpdate = info.mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    // Khronos' layer, if it is below, judges whether a structure was built by what has been recorded so far.
    if (self.levels.find(handleBits(info.dstAccelerationStructure)) != Level::kBuiltTop && !isUpdate) {
      const BuildRange noInstances = {};
      const BuildRange* empty = &noInstances;
      self.next.CmdBuildAccelerationStructuresKHR(buffer.handle, 1, &info, &empty);
    }
    self.noteTopLevel(info.dstAccelerationStructure);
    builds.push_back({isUpdate ? info.srcAccelerationStructure : VK_NULL_HANDLE,
                      info.dstAccelerationStructure,
                      info.flags,
                      geometry->flags,
                      {instances.data.deviceAddress + ranges[i]->primitiveOffset, ranges[i]->primitiveCount,
                       instances.arrayOfPointers != VK_FALSE ? InstanceArray::kPointers : InstanceArray::kPlain}});
  }
  if (builds.empty()) return;
  splitFor(buffer, [&scenes = self.scenes, builds = std::move(builds)](Lane& lane) {
    for (const SceneBuild& build : builds) scenes.build(lane, build);
  });
}

VKAPI_ATTR void VKAPI_CALL CmdBuildAccelerationStructuresKHR(VkCommandBuffer handle, uint32_t count,
                                                             const BuildInfo* infos, const BuildRange* const* ranges) {
  auto& self = Tracing::of(handle);
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer != nullptr && buffer->acceptsDispatches() && std::any_of(infos, infos + count, isTopLevel)) {
    if (canSplit(*buffer)) {
      if (!attempt([&] { recordBuilds(self, *buffer, {infos, count}, ranges); })) buffer->state.outOfMemory = true;
      return;
    }
    self.device.sayOnce("rays miss the clusters of a TLAS that is built under this kind of conditional rendering");
  }
  self.next.CmdBuildAccelerationStructuresKHR(handle, count, infos, ranges);
}

VKAPI_ATTR void VKAPI_CALL CmdBuildAccelerationStructuresIndirectKHR(VkCommandBuffer handle, uint32_t count,
                                                                     const BuildInfo* infos,
                                                                     const VkDeviceAddress* ranges,
                                                                     const uint32_t* strides,
                                                                     const uint32_t* const* maxima) {
  auto& self = Tracing::of(handle);
  if (std::any_of(infos, infos + count, isTopLevel)) {
    self.device.sayOnce("a TLAS that is built indirectly must not name a cluster BLAS");
  }
  self.next.CmdBuildAccelerationStructuresIndirectKHR(handle, count, infos, ranges, strides, maxima);
}

/// A copy refers to the same stand-ins, and must keep them when its source goes.
VKAPI_ATTR void VKAPI_CALL CmdCopyAccelerationStructureKHR(VkCommandBuffer handle,
                                                           const VkCopyAccelerationStructureInfoKHR* info) {
  auto& self = Tracing::of(handle);
  self.next.CmdCopyAccelerationStructureKHR(handle, info);
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer == nullptr || !buffer->acceptsDispatches() || self.levels.find(handleBits(info->src)) < Level::kTop)
    return;
  const bool recorded = attempt([&] {
    self.noteTopLevel(info->dst);
    splitFor(*buffer, [&scenes = self.scenes, copy = *info](Lane& lane) { scenes.copy(lane, copy.src, copy.dst); });
  });
  if (!recorded) buffer->state.outOfMemory = true;
}

VKAPI_ATTR void VKAPI_CALL CmdCopyAccelerationStructureToMemoryKHR(
    VkCommandBuffer handle, const VkCopyAccelerationStructureToMemoryInfoKHR* info) {
  auto& self = Tracing::of(handle);
  if (self.levels.find(handleBits(info->src)) >= Level::kTop) {
    self.device.sayOnce("a serialised TLAS that names a cluster BLAS, or has inactive instances, cannot be restored");
  }
  self.next.CmdCopyAccelerationStructureToMemoryKHR(handle, info);
}

Tracing::Tracing(SimulatedDevice& host) : Feature(host) {
  intercept({
      CLASP_HOOK(GetAccelerationStructureBuildSizesKHR),
      CLASP_HOOK(CreateAccelerationStructureKHR),
      CLASP_HOOK(DestroyAccelerationStructureKHR),
      CLASP_HOOK(CmdBuildAccelerationStructuresKHR),
      CLASP_HOOK(CmdBuildAccelerationStructuresIndirectKHR),
      CLASP_HOOK(CmdCopyAccelerationStructureKHR),
      CLASP_HOOK(CmdCopyAccelerationStructureToMemoryKHR),
  });
}

}  // namespace

Scenes& scenesOf(const Device& device) { return Tracing::of(device).scenes; }

void startTrace(SimulatedDevice& device) {
  if (!device.traces()) return;
  device.require<HitTable>();
  device.require<Tracing>();
}

}  // namespace clasp::simulator
