#include "validation/state/validated_device.h"

#include "validation/intercepts/intercepts.h"

namespace clasp::validation {

ValidatedDevice::ValidatedDevice(ValidatedInstance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info)
    : ClusterDevice(parent, physical, info),
      settings(parent.settings()),
      reporter(parent.reporter()),
      facts(parent, physical, info),
      tallies(reporter) {}

/// Command buffers call back into this class as they go, so they go while it is whole.
ValidatedDevice::~ValidatedDevice() { commandPools.clear(); }

void ValidatedDevice::adjust(DeviceRequest& request) {
  if (!settings.deviceChecks || !facts.featureEnabled) return;
  if (facts.isMultiGpu || !requestShaders(request)) standingGap = kGapUnsupported;
}

void ValidatedDevice::start(const VkDeviceCreateInfo& info) {
  if (settings.deviceChecks && facts.featureEnabled && !standingGap) {
    try {
      startGpu(info, VkDeviceSize{settings.deviceMemoryBudget} << 20);
      checks = std::make_unique<DeviceChecks>(*this, info);
    } catch (const std::exception&) {
      stopGpu();
      standingGap = kGapFailure;
    }
  }
  hooks = {clusterHooks(), pipelineHooks(), namingHooks()};
  if (checks) hooks.insert(hooks.end(), {queueHooks(), downstreamHooks()});
  if (checks && coreFeatures(info).pipelineStatisticsQuery != VK_FALSE) hooks.push_back(queryHooks());
  addTrackingHooks();
  reporter.recordDevice(facts.name, true, checks != nullptr);
}

void ValidatedDevice::stop() noexcept {
  if (checks) checks->monitor.stop();
  tallies.flush();
}

void ValidatedDevice::objectDestroyed(VkObjectType type, uint64_t object) noexcept {
  names.set(type, object, nullptr);
  if (checks && type == VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR) checks->topLevels.remove(object);
}

std::optional<AddressOwner> ValidatedDevice::ownerOf(VkDeviceAddress address, uint32_t usage) {
  const std::optional<BufferExtent> live = buffers.bufferAt(address, usage);
  if (!live) return names.findBuried(address);
  return AddressOwner{AddressOwner::kLive, name(VK_OBJECT_TYPE_BUFFER, handleBits(live->buffer)),
                      address - live->address};
}

Site ValidatedDevice::siteOf(const char* command) {
  return {command, this, {name(VK_OBJECT_TYPE_DEVICE, handleBits(handle))}};
}

Site ValidatedDevice::siteOf(const char* command, const ValidatedCommandBuffer& buffer, Labels::Mark labels) {
  Site site = {command, this, {name(VK_OBJECT_TYPE_COMMAND_BUFFER, handleBits(buffer.handle))}};
  buffer.labels.appendTo(site.labels, labels);
  return site;
}

}  // namespace clasp::validation
