// The Vulkan set-up that any headless program needs. The demo, the tests and the benchmarks share it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

/// An extension's command, which the loader does not export.
#define KIT_COMMAND(device, name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr((device).handle, #name))
#define KIT_INSTANCE_COMMAND(instance, name) \
  reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr((instance).handle, #name))

namespace kit {

struct Error : std::runtime_error {
  explicit Error(VkResult failure)
      : std::runtime_error("a Vulkan call returned " + std::to_string(failure)), result(failure) {}
  VkResult result;
};

inline void check(VkResult result) {
  if (result != VK_SUCCESS) throw Error(result);
}

/// The base of everything that owns a Vulkan object.
struct Pinned {
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
};

class Instance : Pinned {
 public:
  explicit Instance(const std::vector<const char*>& layers = {}, const void* chain = nullptr,
                    uint32_t version = VK_API_VERSION_1_3, std::vector<const char*> extensions = {});
  ~Instance() { vkDestroyInstance(handle, nullptr); }

  VkInstance handle = VK_NULL_HANDLE;
};

/// Receives warnings and errors while it lives.
class Messenger : Pinned {
 public:
  using Callback =
      std::function<bool(VkDebugUtilsMessageSeverityFlagBitsEXT, const VkDebugUtilsMessengerCallbackDataEXT&)>;

  /// `callback` must outlive whatever the structure is used to create.
  static VkDebugUtilsMessengerCreateInfoEXT describe(Callback& callback, VkDebugUtilsMessageSeverityFlagsEXT also = 0);

  Messenger(const Instance& instance, Callback callback, VkDebugUtilsMessageSeverityFlagsEXT also = 0);
  ~Messenger();

 private:
  const Instance& instance_;
  Callback callback_;
  VkDebugUtilsMessengerEXT handle_ = VK_NULL_HANDLE;
};

struct DeviceOptions {
  bool clusterExtension = true;
  bool clusterFeature = true;
  std::vector<const char*> extensions;
  void* features = nullptr;
  VkPhysicalDeviceFeatures coreFeatures{};
  bool memoryModel = false;
  bool partitioned = false;
};

/// A Vulkan 1.3 device with ray tracing pipelines, and one or two queues that can compute.
class Device : Pinned {
 public:
  Device(const Instance& instance, const DeviceOptions& options);
  /// Takes over a device that has a queue in its first family.
  Device(VkPhysicalDevice parent, VkDevice created) : physical(parent), handle(created), queues(1) {
    vkGetDeviceQueue(handle, 0, 0, queues.data());
  }
  ~Device() { vkDestroyDevice(handle, nullptr); }

  void name(VkObjectType type, const void* object, const char* text) const;

  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice handle = VK_NULL_HANDLE;
  std::vector<VkQueue> queues;
  PFN_vkGetBufferDeviceAddress getBufferAddress = vkGetBufferDeviceAddress;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceClusterAccelerationStructurePropertiesNV limits{};
  VkPhysicalDeviceRayTracingPipelinePropertiesKHR rayLimits{};
};

bool offers(VkPhysicalDevice physical, const char* extension);

}  // namespace kit
