#include "validation/engine/validated_device.h"

#include "validation/engine/debug_utils.h"
#include "validation/engine/device_checks.h"

namespace clasp::validation {

ValidatedDevice::ValidatedDevice(ValidatedInstance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info)
    : TrackedDevice(parent, physical, info),
      settings(parent.settings()),
      reporter(parent.reporter()),
      facts(parent, physical, info),
      tallies(reporter),
      budgetChosen_(parent.choseBudget()) {}

void ValidatedDevice::adjust(DeviceRequest& request) {
  if (!wantsChecks()) return;
  if (facts.isMultiGpu || !GpuContext::requestFeatures(*this, request)) standingGap = kGapUnsupported;
}

/// Unless the user chose otherwise, the program keeps most of a small GPU.
VkDeviceSize ValidatedDevice::memoryBudget() const {
  VkPhysicalDeviceMemoryProperties memory;
  instance.vk.GetPhysicalDeviceMemoryProperties(physicalDevice, &memory);
  VkDeviceSize largest = 0;
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) largest = std::max(largest, heap.size);
  }
  const VkDeviceSize setting = VkDeviceSize{settings.deviceMemoryBudget} << 20;
  return budgetChosen_ ? setting : std::min(setting, largest / 3);
}

void ValidatedDevice::startEngine(const VkDeviceCreateInfo& info, void (*alsoForChecks)(ValidatedDevice&)) {
  startTracking();
  trackNames(*this);
  if (wantsChecks() && !standingGap) {
    try {
      require<GpuContext>(info, memoryBudget());
      require<DeviceChecks>(memoryBudget());
      alsoForChecks(*this);
      checks = &DeviceChecks::of(*this);
    } catch (const VulkanError&) {
      standingGap = kGapFailure;
    }
  }
  if (checks != nullptr) checks->start();
  reporter.recordDevice(facts.name, true, checks != nullptr);
}

void ValidatedDevice::stop() noexcept {
  TrackedDevice::stop();
  tallies.flush();
  reporter.deliver();
}

void ValidatedDevice::noteGap(uint32_t gap, const char* command) noexcept {
  tallies.addGap(gap, 1, command);
  reporter.deliver();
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

Site ValidatedDevice::siteOf(const char* command, const CommandBuffer& buffer, Labels::Mark labels) {
  Site site = {command, this, {name(VK_OBJECT_TYPE_COMMAND_BUFFER, handleBits(buffer.handle))}};
  buffer.labels.appendTo(site.labels, labels);
  return site;
}

}  // namespace clasp::validation
