// The layer behind vkclasp --frames. It sits on top, so to the others its last wait is one of the program's own.
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <shared_mutex>

#include "base/run_notes.h"
#include "base/text.h"
#include "protocol.h"
#include "vk/feature.h"
#include "vk/vulkan_util.h"

namespace clasp {
namespace frames {
namespace {

/// Shared by calls that use a queue, since vkDeviceWaitIdle needs every queue to itself.
Immortal<std::shared_mutex> queueUse;
std::atomic<int64_t> presented = 0;
std::atomic<bool> ending = false;
/// A debug callback may call exit, whose handlers then call Vulkan from inside the hook.
thread_local bool insideHook = false;

struct FrameLimit : Feature<FrameLimit, Device> {
  explicit FrameLimit(Device& host);
  const int64_t limit = parseInteger(os::environment(kVariable)).value_or(0);
};

template <auto Next, typename Handle, typename... Args>
VKAPI_ATTR VkResult VKAPI_CALL useQueue(Handle handle, Args... args) {
  const auto next = FrameLimit::of(handle).next.*Next;
  if (insideHook) return next(handle, args...);
  ending.wait(true);  // Or busy threads could keep the shared lock for ever.
  const std::shared_lock lock(queueUse.value);
  insideHook = true;
  const VkResult result = next(handle, args...);
  insideHook = false;
  return result;
}

[[noreturn]] void endProcess(int64_t count) {
  ending = true;
  queueUse->lock();
  insideHook = true;
  std::vector<const Device*> devices;
  bool idle = attempt([&] { Device::forEach([&](const Device& device) { devices.push_back(&device); }); });
  for (const Device* device : devices) idle = device->vk.DeviceWaitIdle(device->handle) == VK_SUCCESS && idle;
  attempt([&] { notes::add(notes::kEnded, std::to_string(count)); });
  if (!idle) std::fputs("vkclasp: the last frame did not finish: vkDeviceWaitIdle failed\n", stderr);
  std::fflush(nullptr);
  // Exit handlers would tear down what the program's other threads still use.
  std::_Exit(idle ? EXIT_SUCCESS : EXIT_FAILURE);
}

VKAPI_ATTR VkResult VKAPI_CALL QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR* info) {
  const VkResult result = useQueue<&DeviceDispatch::QueuePresentKHR>(queue, info);
  const int64_t limit = FrameLimit::of(queue).limit;
  if (result >= VK_SUCCESS && ++presented == limit) endProcess(limit);
  return result;
}

FrameLimit::FrameLimit(Device& host) : Feature(host) {
  intercept({
      CLASP_HOOK_AS(QueueSubmit, useQueue<&DeviceDispatch::QueueSubmit>),
      CLASP_HOOK_AS(QueueSubmit2, useQueue<&DeviceDispatch::QueueSubmit2>),
      CLASP_HOOK_AS(QueueBindSparse, useQueue<&DeviceDispatch::QueueBindSparse>),
      CLASP_HOOK_AS(QueueWaitIdle, useQueue<&DeviceDispatch::QueueWaitIdle>),
      CLASP_HOOK_AS(DeviceWaitIdle, useQueue<&DeviceDispatch::DeviceWaitIdle>),
      CLASP_HOOK(QueuePresentKHR),
  });
}

struct LimitedDevice final : Device {
  using Device::Device;
  void start(const VkDeviceCreateInfo& /*info*/) override { require<FrameLimit>(); }
};

struct LimitedInstance final : Instance {
  std::unique_ptr<Device> makeDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo& /*info*/) override {
    return std::make_unique<LimitedDevice>(*this, physical);
  }
};

}  // namespace
}  // namespace frames

std::unique_ptr<Instance> makeInstance(const VkInstanceCreateInfo& /*info*/) {
  return std::make_unique<frames::LimitedInstance>();
}

}  // namespace clasp
