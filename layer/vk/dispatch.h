// The commands of the next layer.
#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>
#include <string_view>

#include "device_commands.inc"

// clang-format off
#define CLASP_INSTANCE_COMMANDS(X) \
  X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceProperties) \
  X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceFormatProperties) \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties) \
  X(GetPhysicalDeviceQueueFamilyProperties2) \
  X(CreateDebugUtilsMessengerEXT) X(DestroyDebugUtilsMessengerEXT) X(CreateDebugReportCallbackEXT) \
  X(DestroyDebugReportCallbackEXT) X(SetDebugUtilsObjectNameEXT) X(CmdBeginDebugUtilsLabelEXT) \
  X(CmdEndDebugUtilsLabelEXT) X(CmdInsertDebugUtilsLabelEXT) X(QueueBeginDebugUtilsLabelEXT) \
  X(QueueEndDebugUtilsLabelEXT) X(QueueInsertDebugUtilsLabelEXT) X(GetPhysicalDeviceToolProperties) \
  X(GetPhysicalDeviceToolPropertiesEXT)
// clang-format on

namespace clasp {

/// A command that may be newer than the headers. A feature that reads its arguments casts it to its true type.
using OpaqueCommand = void(VKAPI_PTR*)(VkCommandBuffer, const void*);

#define CLASP_MEMBER(name) PFN_vk##name name = nullptr;
#define CLASP_OPAQUE_MEMBER(name) OpaqueCommand name = nullptr;

// A member also stands for its aliases. An unavailable command is null.

struct InstanceDispatch {
  PFN_vkGetInstanceProcAddr GetInstanceProcAddr = nullptr;
  CLASP_INSTANCE_COMMANDS(CLASP_MEMBER)
  void load(VkInstance instance, PFN_vkGetInstanceProcAddr next, uint32_t apiVersion);
};

/// Has every device command of the registry, so that hooking another one needs no edit here.
struct DeviceDispatch {
  CLASP_DEVICE_COMMANDS(CLASP_MEMBER)
  CLASP_OPAQUE_COMMANDS(CLASP_OPAQUE_MEMBER)
  void load(VkDevice device, PFN_vkGetDeviceProcAddr next);

  /// Members by position, for code that has only a command's name.
  static std::optional<size_t> slotOf(std::string_view name);
  PFN_vkVoidFunction get(size_t slot) const;
  void set(size_t slot, PFN_vkVoidFunction function);
};

#undef CLASP_MEMBER
#undef CLASP_OPAQUE_MEMBER

}  // namespace clasp
