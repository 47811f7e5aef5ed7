// The loader's side of a layer: instances and devices, their creation, and which commands are hooked.
#pragma once

#include <vulkan/vk_layer.h>

#include <functional>
#include <memory>

#include "base/handle_map.h"
#include "base/typed_set.h"
#include "vk/device_request.h"
#include "vk/dispatch.h"
#include "vk/hooks.h"

namespace clasp {

class Instance;

/// A dispatchable handle starts with the loader's dispatch pointer, which it shares with its parent.
inline uint64_t dispatchKey(const void* handle) { return handleBits(*static_cast<const void* const*>(handle)); }

template <typename LoaderInfo>
LoaderInfo* findLoaderInfo(const void* chain, VkStructureType type, VkLayerFunction function) {
  const auto* info = findInChain<LoaderInfo>(chain, type);
  while (info != nullptr && info->function != function) info = findInChain<LoaderInfo>(info->pNext, type);
  return const_cast<LoaderInfo*>(info);  // The loader expects each layer to advance its link.
}

/// See feature.h.
class FeatureBase {
 public:
  FeatureBase() = default;
  FeatureBase(const FeatureBase&) = delete;
  FeatureBase& operator=(const FeatureBase&) = delete;
  virtual ~FeatureBase() = default;
  /// As Device::stop().
  virtual void stop() noexcept {}
};

/// A device on which the layer hooks nothing, until features start.
class Device {
 public:
  Device(Instance& parent, VkPhysicalDevice physical) : instance(parent), physicalDevice(physical) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// The device of a VkDevice, VkQueue or VkCommandBuffer.
  static Device& of(const void* dispatchable) { return *known_->find(dispatchKey(dispatchable)); }
  /// Null unless `key` is a live VkDevice or its dispatch key. Nothing is dereferenced.
  static Device* find(uint64_t key) { return known_->find(key); }
  static void forEach(const std::function<void(Device&)>& visit);
  /// For the end of the process, when a thread that holds a lock may never run again.
  static void forEachUnlessBusy(void (*visit)(Device&));

  /// Called before the device exists.
  virtual void adjust(DeviceRequest& /*request*/) {}
  /// Called once the device exists.
  virtual void start(const VkDeviceCreateInfo& /*info*/) {}
  /// Called before destruction, and also when the program leaks the device and destroys its instance.
  virtual void stop() noexcept;
  /// Destroys the features while the subclass that they use is still whole.
  virtual void dismantle() noexcept { features.clear(); }

  /// Starts the feature unless it has started. Only for start().
  template <typename Wanted, typename Self, typename... Args>
  Wanted& require(this Self& self, Args&&... args) {
    if (self.features.template find<Wanted>() != nullptr) return *self.features.template find<Wanted>();
    return self.features.add(std::make_unique<Wanted>(self, std::forward<Args>(args)...));
  }
  /// Puts each hook in front of its command's chain, and notes in `next` what was there.
  void intercept(HookTable hooks, DeviceDispatch& next);
  PFN_vkVoidFunction functionFor(const char* name) const;

  Instance& instance;
  VkPhysicalDevice physicalDevice;
  VkDevice handle = VK_NULL_HANDLE;
  DeviceDispatch vk;
  PFN_vkSetDeviceLoaderData setLoaderData = nullptr;
  TypedSet<FeatureBase> features;
  /// It is a TrackedDevice.
  bool usesClusters = false;

 private:
  friend struct Lifetimes;
  static inline Immortal<HandleMap<Device*>> known_;
  /// The front of each command's chain, or null.
  DeviceDispatch hooked_;
};

class Instance {
 public:
  Instance() = default;
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  virtual ~Instance() = default;

  /// The instance of a VkInstance or VkPhysicalDevice.
  static Instance& of(const void* dispatchable) { return *known_->find(dispatchKey(dispatchable)); }

  virtual std::unique_ptr<Device> makeDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo& info) = 0;
  /// The revision of an extension that the next layer offers, or 0.
  uint32_t extensionRevision(VkPhysicalDevice physical, std::string_view name) const;

  VkInstance handle = VK_NULL_HANDLE;
  uint32_t apiVersion = VK_API_VERSION_1_0;
  InstanceDispatch vk;
  std::vector<HookTable> hooks;

 private:
  friend struct Lifetimes;
  static inline Immortal<HandleMap<Instance*>> known_;
};

/// Each layer defines this. Throwing VulkanError fails vkCreateInstance with its result.
std::unique_ptr<Instance> makeInstance(const VkInstanceCreateInfo& info);

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getInstanceProcAddr(VkInstance instance, const char* name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getDeviceProcAddr(VkDevice device, const char* name);
/// A layer built with CLASP_HAS_FRONT defines these, and the loader gets them in place of the two above.
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL frontInstanceProcAddr(VkInstance instance, const char* name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL frontDeviceProcAddr(VkDevice device, const char* name);

}  // namespace clasp
