#pragma once

#include <memory>

#include "gpu/gpu_context.h"
#include "track/addresses/buffer_tracker.h"
#include "track/commands/command_pools.h"
#include "vk/loader.h"

namespace clasp {

/// A device with the cluster extension enabled: what both layers track on it.
class ClusterDevice : public Device, public BufferListener {
 public:
  ClusterDevice(Instance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info);
  ~ClusterDevice() override;

  /// Only for hooks that a ClusterDevice installed.
  static ClusterDevice& of(const void* dispatchable) { return static_cast<ClusterDevice&>(Device::of(dispatchable)); }

  virtual std::unique_ptr<CommandBuffer> makeCommandBuffer() = 0;
  virtual void objectDestroyed(VkObjectType /*type*/, uint64_t /*object*/) noexcept {}

  const std::vector<VkQueueFamilyProperties> queueFamilies;
  /// The program enabled bufferDeviceAddress, without which the layer may not ask for an address.
  const bool hasAddresses;
  BufferTracker buffers{*this};
  /// Null unless the layer runs shaders on this device.
  std::unique_ptr<GpuContext> gpu;
  CommandPools commandPools{*this};

 protected:
  /// For adjust(): false if the layer's shaders cannot run on this device.
  bool requestShaders(DeviceRequest& request) const;
  /// For start(): creates `gpu`, or throws.
  void startGpu(const VkDeviceCreateInfo& info, VkDeviceSize budget);
  void stopGpu();
  /// Adds the hooks that feed this class, behind the subclass's own.
  void addTrackingHooks();
};

HookTable bufferHooks();
HookTable ordinaryStructureHooks();
HookTable commandBufferHooks();
/// What a layer must know in order to run shaders inside the program's command buffers.
HookTable injectionHooks();

}  // namespace clasp
