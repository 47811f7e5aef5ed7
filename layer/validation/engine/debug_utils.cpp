#include "validation/engine/debug_utils.h"

#include "validation/engine/validated_device.h"

namespace clasp::validation {
namespace {

template <auto Create, auto Destroy, typename Info, typename Handle>
VKAPI_ATTR VkResult VKAPI_CALL createCallback(VkInstance handle, const Info* info,
                                              const VkAllocationCallbacks* allocator, Handle* callback) {
  auto& instance = ValidatedInstance::of(handle);
  const VkResult result = (instance.vk.*Create)(handle, info, allocator, callback);
  if (result != VK_SUCCESS) return result;
  const auto add = [&](Callbacks& callbacks) { callbacks.add(handleBits(*callback), *info); };
  if (attempt([&] { instance.reporter().editCallbacks(add); })) return result;
  (instance.vk.*Destroy)(handle, *callback, allocator);
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

template <auto Destroy, auto Remove, typename Handle>
VKAPI_ATTR void VKAPI_CALL destroyCallback(VkInstance handle, Handle callback, const VkAllocationCallbacks* allocator) {
  auto& instance = ValidatedInstance::of(handle);
  instance.reporter().deliver();
  instance.reporter().editCallbacks([&](Callbacks& callbacks) { (callbacks.*Remove)(handleBits(callback)); });
  (instance.vk.*Destroy)(handle, callback, allocator);
}

// The next three reach devices without the extension too, because the loader fetches them once for the instance.

VKAPI_ATTR VkResult VKAPI_CALL SetDebugUtilsObjectNameEXT(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  Device& device = Device::of(handle);
  if (device.usesClusters) {
    static_cast<ValidatedDevice&>(device).names.set(info->objectType, info->objectHandle, info->pObjectName);
  }
  return device.instance.vk.SetDebugUtilsObjectNameEXT(handle, info);
}

template <auto Next, auto Note, typename... Label>
VKAPI_ATTR void VKAPI_CALL noteLabel(VkCommandBuffer handle, const Label*... label) {
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer != nullptr) (buffer->labels.*Note)(*label...);
  ((buffer != nullptr ? buffer->device : Device::of(handle)).instance.vk.*Next)(handle, label...);
}

template <auto Next, auto Note, typename... Label>
VKAPI_ATTR void VKAPI_CALL noteQueueLabel(VkQueue queue, const Label*... label) {
  Device& device = Device::of(queue);
  if (device.usesClusters) (static_cast<ValidatedDevice&>(device).queueLabels.*Note)(queue, *label...);
  (device.instance.vk.*Next)(queue, label...);
}

using Vk = InstanceDispatch;

}  // namespace

HookTable callbackHooks() {
  static const Hook hooks[] = {
      CLASP_HOOK_AS(CreateDebugUtilsMessengerEXT,
                    createCallback<&Vk::CreateDebugUtilsMessengerEXT, &Vk::DestroyDebugUtilsMessengerEXT>),
      CLASP_HOOK_AS(CreateDebugReportCallbackEXT,
                    createCallback<&Vk::CreateDebugReportCallbackEXT, &Vk::DestroyDebugReportCallbackEXT>),
      CLASP_HOOK_AS(DestroyDebugUtilsMessengerEXT,
                    destroyCallback<&Vk::DestroyDebugUtilsMessengerEXT, &Callbacks::removeMessenger>),
      CLASP_HOOK_AS(DestroyDebugReportCallbackEXT,
                    destroyCallback<&Vk::DestroyDebugReportCallbackEXT, &Callbacks::removeLegacyCallback>),
  };
  return hooks;
}

HookTable namingHooks() {
  static const Hook hooks[] = {
      CLASP_HOOK(SetDebugUtilsObjectNameEXT),
      CLASP_HOOK_AS(CmdBeginDebugUtilsLabelEXT, noteLabel<&Vk::CmdBeginDebugUtilsLabelEXT, &Labels::begin>),
      CLASP_HOOK_AS(CmdInsertDebugUtilsLabelEXT, noteLabel<&Vk::CmdInsertDebugUtilsLabelEXT, &Labels::insert>),
      CLASP_HOOK_AS(CmdEndDebugUtilsLabelEXT, noteLabel<&Vk::CmdEndDebugUtilsLabelEXT, &Labels::end>),
      CLASP_HOOK_AS(QueueBeginDebugUtilsLabelEXT,
                    noteQueueLabel<&Vk::QueueBeginDebugUtilsLabelEXT, &QueueLabels::begin>),
      CLASP_HOOK_AS(QueueInsertDebugUtilsLabelEXT,
                    noteQueueLabel<&Vk::QueueInsertDebugUtilsLabelEXT, &QueueLabels::insert>),
      CLASP_HOOK_AS(QueueEndDebugUtilsLabelEXT, noteQueueLabel<&Vk::QueueEndDebugUtilsLabelEXT, &QueueLabels::end>),
  };
  return hooks;
}

void trackNames(ValidatedDevice& device) {
  // These hooks call the instance's next layer, so they must be alone on their commands.
  DeviceDispatch unused;
  device.intercept(namingHooks(), unused);
  Names& names = device.names;
  device.objectDestroyed.subscribe([&](VkObjectType type, uint64_t object) { names.set(type, object, nullptr); });
  device.buffers.addressesReleased.subscribe(
      [&](const BufferExtent& extent, Release cause) { names.bury(extent, cause); });
}

}  // namespace clasp::validation
