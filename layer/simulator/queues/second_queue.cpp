#include "simulator/queues/second_queue.h"

#include <condition_variable>
#include <mutex>

#include "simulator/queues/backlog.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

bool addsQueue(VkPhysicalDevice physical) {
  const auto& instance = SimulatorInstance::of(physical);
  std::array<VkQueueFamilyProperties, 2> families{};
  uint32_t count = families.size();
  instance.vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
  return instance.settings.secondQueue && count == 1 && families[0].queueCount == 1 &&
         instance.offer(physical).clusters;
}

bool wantsBothQueues(VkPhysicalDevice physical, const VkDeviceCreateInfo& info) {
  return info.queueCreateInfoCount != 0 && info.pQueueCreateInfos[0].queueCount == 2 && addsQueue(physical);
}

struct SecondQueue : Feature<SecondQueue, SimulatedDevice> {
  SecondQueue(SimulatedDevice& host, VkDeviceQueueCreateFlags flags);

  VkQueue added() { return reinterpret_cast<VkQueue>(&dispatchPointer); }
  size_t indexOf(VkQueue queue) { return queue == added() ? 1 : 0; }
  VkResult release() {
    const VkResult result = backlog.release();
    released.notify_all();
    return result;
  }

  /// All that a dispatchable handle has to point to. The loader fills it in.
  uintptr_t dispatchPointer = 0;
  VkQueue real = VK_NULL_HANDLE;
  /// Guards the driver's queue and the backlog. A debug callback from below may call exit, whose handlers come back.
  std::recursive_mutex mutex;
  std::condition_variable_any released;
  Backlog backlog;
};

VkQueueFamilyProperties& familyIn(VkQueueFamilyProperties& properties) { return properties; }
VkQueueFamilyProperties& familyIn(VkQueueFamilyProperties2& properties) { return properties.queueFamilyProperties; }

template <auto Next, typename Properties>
VKAPI_ATTR void VKAPI_CALL listFamilies(VkPhysicalDevice physical, uint32_t* count, Properties* families) {
  (Instance::of(physical).vk.*Next)(physical, count, families);
  if (families != nullptr && *count != 0 && addsQueue(physical)) familyIn(families[0]).queueCount = 2;
}

VKAPI_ATTR void VKAPI_CALL GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue* queue) {
  auto& self = SecondQueue::of(device);
  index == 1 ? void(*queue = self.added()) : self.next.GetDeviceQueue(device, family, index, queue);
}

VKAPI_ATTR void VKAPI_CALL GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  auto& self = SecondQueue::of(device);
  info->queueIndex == 1 ? void(*queue = self.added()) : self.next.GetDeviceQueue2(device, info, queue);
}

template <auto Next, typename Batch>
VKAPI_ATTR VkResult VKAPI_CALL submitInOrder(VkQueue queue, uint32_t count, const Batch* batches, VkFence fence) {
  auto& self = SecondQueue::of(queue);
  const size_t index = self.indexOf(queue);
  const std::lock_guard lock(self.mutex);
  std::vector<BatchOrder> orders;
  bool direct = self.backlog.isEmpty(index);
  const bool prepared = attempt([&] {
    for (const Batch& batch : std::span(batches, count)) {
      direct = self.backlog.admits(index, orders.emplace_back(orderOf(batch))) && direct;
    }
    if (direct) return;
    // One by one, since the other queue may need an early batch before it can signal a later one.
    for (uint32_t i = 0; i < std::max(count, 1U); ++i) {
      BatchCopies copies;
      const Batch* copy = count != 0 ? copies.copy(batches[i]) : nullptr;
      const VkFence last = i + 1 >= count ? fence : VK_NULL_HANDLE;
      self.backlog.hold(index, count != 0 ? orders[i] : BatchOrder(), [&self, copies, copy, last] {
        return (self.next.*Next)(self.real, copy != nullptr ? 1 : 0, copy, last);
      });
    }
  });
  if (!prepared) return VK_ERROR_OUT_OF_HOST_MEMORY;
  if (direct) {
    if (const VkResult result = (self.next.*Next)(self.real, count, batches, fence); result != VK_SUCCESS)
      return result;
    for (const BatchOrder& order : orders) {
      for (const SemaphorePoint& signal : order.signals) self.backlog.promise(signal);
    }
  }
  return self.release();
}

template <auto Next, typename Result, typename... Args>
VKAPI_ATTR Result VKAPI_CALL onRealQueue(VkQueue queue, Args... args) {
  auto& self = SecondQueue::of(queue);
  const std::lock_guard lock(self.mutex);
  return (self.next.*Next)(self.real, args...);
}

VKAPI_ATTR VkResult VKAPI_CALL QueueWaitIdle(VkQueue queue) {
  auto& self = SecondQueue::of(queue);
  std::unique_lock lock(self.mutex);
  self.released.wait(lock, [&] { return self.backlog.isEmpty(self.indexOf(queue)); });
  return self.next.QueueWaitIdle(self.real);
}

VKAPI_ATTR VkResult VKAPI_CALL DeviceWaitIdle(VkDevice device) {
  auto& self = SecondQueue::of(device);
  std::unique_lock lock(self.mutex);
  self.released.wait(lock, [&] { return self.backlog.isEmpty(0) && self.backlog.isEmpty(1); });
  return self.next.DeviceWaitIdle(device);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo* info,
                                               const VkAllocationCallbacks* allocator, VkSemaphore* semaphore) {
  auto& self = SecondQueue::of(device);
  const VkResult result = self.next.CreateSemaphore(device, info, allocator, semaphore);
  const auto* type = findInChain<VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  // Another process may signal an exported one unseen, so nothing is held back for it.
  const bool exported = findInChain<void>(info->pNext, VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO) != nullptr;
  if (result == VK_SUCCESS && type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE && !exported) {
    const std::lock_guard lock(self.mutex);
    attempt([&] { self.backlog.addTimeline(*semaphore, type->initialValue); });
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroySemaphore(VkDevice device, VkSemaphore semaphore,
                                            const VkAllocationCallbacks* allocator) {
  auto& self = SecondQueue::of(device);
  const std::lock_guard lock(self.mutex);
  self.backlog.forget(semaphore);
  self.next.DestroySemaphore(device, semaphore, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo* info) {
  auto& self = SecondQueue::of(device);
  const VkResult result = self.next.SignalSemaphore(device, info);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(self.mutex);
  self.backlog.promise({info->semaphore, info->value});
  return self.release();
}

// The loader asks the instance for the commands of debug utils, so these hooks are on every device.

template <HookedName Name, typename Function>
Function nextOfInstance(const Device& device) {
  return reinterpret_cast<Function>(device.instance.vk.GetInstanceProcAddr(device.instance.handle, Name.text));
}

/// Labels of two queues would not nest in one, so those of the added queue end here.
template <HookedName Name, typename... Args>
VKAPI_ATTR void VKAPI_CALL labelQueue(VkQueue queue, Args... args) {
  const Device& device = Device::of(queue);
  const auto next = nextOfInstance<Name, void(VKAPI_PTR*)(VkQueue, Args...)>(device);
  auto* self = device.features.find<SecondQueue>();
  if (self == nullptr) return next(queue, args...);
  const std::lock_guard lock(self->mutex);
  if (queue != self->added()) next(queue, args...);
}

template <HookedName Name, typename Info>
VKAPI_ATTR VkResult VKAPI_CALL describeObject(VkDevice handle, const Info* info) {
  const Device& device = Device::of(handle);
  auto* self = device.features.find<SecondQueue>();
  if (self != nullptr && info->objectType == VK_OBJECT_TYPE_QUEUE && info->objectHandle == handleBits(self->added())) {
    return VK_SUCCESS;
  }
  return nextOfInstance<Name, VkResult(VKAPI_PTR*)(VkDevice, const Info*)>(device)(handle, info);
}

HookTable debugUtilsHooks() {
  // NOLINTNEXTLINE(bugprone-macro-parentheses): `hook` is a template's name.
#define CLASP_DEBUG_HOOK(name, hook) CLASP_HOOK_AS(name, hook<"vk" #name>)
  static const Hook hooks[] = {
      CLASP_DEBUG_HOOK(QueueBeginDebugUtilsLabelEXT, labelQueue),
      CLASP_DEBUG_HOOK(QueueEndDebugUtilsLabelEXT, labelQueue),
      CLASP_DEBUG_HOOK(QueueInsertDebugUtilsLabelEXT, labelQueue),
      CLASP_DEBUG_HOOK(SetDebugUtilsObjectNameEXT, describeObject),
      CLASP_DEBUG_HOOK(SetDebugUtilsObjectTagEXT, describeObject),
  };
#undef CLASP_DEBUG_HOOK
  return hooks;
}

SecondQueue::SecondQueue(SimulatedDevice& host, VkDeviceQueueCreateFlags flags) : Feature(host) {
  using Vk = DeviceDispatch;
  const VkDeviceQueueInfo2 first = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, nullptr, flags};
  flags == 0 ? device.vk.GetDeviceQueue(device.handle, 0, 0, &real)
             : device.vk.GetDeviceQueue2(device.handle, &first, &real);
  for (const VkQueue queue : {real, added()}) throwIfFailed(device.setLoaderData(device.handle, queue));
  device.intercept(debugUtilsHooks(), next);
  intercept({
      CLASP_HOOK(GetDeviceQueue),
      CLASP_HOOK(GetDeviceQueue2),
      CLASP_HOOK_AS(QueueSubmit, submitInOrder<&Vk::QueueSubmit>),
      CLASP_HOOK_AS(QueueSubmit2, submitInOrder<&Vk::QueueSubmit2>),
      CLASP_HOOK_AS(QueueBindSparse, submitInOrder<&Vk::QueueBindSparse>),
      // What a present waits for must have been submitted in full, so none of it is held back.
      CLASP_HOOK_AS(QueuePresentKHR, onRealQueue<&Vk::QueuePresentKHR>),
      CLASP_HOOK_AS(GetQueueCheckpointDataNV, onRealQueue<&Vk::GetQueueCheckpointDataNV>),
      CLASP_HOOK_AS(GetQueueCheckpointData2NV, onRealQueue<&Vk::GetQueueCheckpointData2NV>),
      CLASP_HOOK_AS(QueueNotifyOutOfBandNV, onRealQueue<&Vk::QueueNotifyOutOfBandNV>),
      CLASP_HOOK_AS(QueueSetPerformanceConfigurationINTEL, onRealQueue<&Vk::QueueSetPerformanceConfigurationINTEL>),
      CLASP_HOOK(QueueWaitIdle),
      CLASP_HOOK(DeviceWaitIdle),
      CLASP_HOOK(CreateSemaphore),
      CLASP_HOOK(DestroySemaphore),
      CLASP_HOOK(SignalSemaphore),
  });
}

}  // namespace

std::array<HookTable, 2> secondQueueHooks() {
  using Vk = InstanceDispatch;
  static const Hook hooks[] = {
      CLASP_HOOK_AS(GetPhysicalDeviceQueueFamilyProperties, listFamilies<&Vk::GetPhysicalDeviceQueueFamilyProperties>),
      CLASP_HOOK_AS(GetPhysicalDeviceQueueFamilyProperties2,
                    listFamilies<&Vk::GetPhysicalDeviceQueueFamilyProperties2>),
  };
  return {hooks, debugUtilsHooks()};
}

void foldQueues(VkPhysicalDevice physical, DeviceRequest& request) {
  if (wantsBothQueues(physical, request.info())) request.editQueues().front().queueCount = 1;
}

void startSecondQueue(SimulatedDevice& device, const VkDeviceCreateInfo& info) {
  if (wantsBothQueues(device.physicalDevice, info)) device.require<SecondQueue>(info.pQueueCreateInfos[0].flags);
}

}  // namespace clasp::simulator
