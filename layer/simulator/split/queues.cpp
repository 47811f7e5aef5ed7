// Sends queue operations through the backlog where they must wait, and hides the backlog from the program's waits.
#include <algorithm>

#include "simulator/split/batches.h"
#include "simulator/split/recording.h"

namespace clasp::simulator {
namespace {

/// How long to wait for one thing before looking at another again.
constexpr uint64_t kPollNanoseconds = 200'000;
/// The same, when the other thing is only a failure.
constexpr uint64_t kWatchNanoseconds = 100'000'000;

struct Queues : Feature<Queues, SimulatedDevice> {
  explicit Queues(SimulatedDevice& host);
  void stop() noexcept override { backlog.stop(); }

  VkResult unlessFailed(VkResult result) const { return backlog.hasFailed() ? VK_ERROR_DEVICE_LOST : result; }

  Deferrals backlog{device, next};
  Timelines timelines;
};

bool anyOperation(VkQueue /*queue*/, const QueueOperation& /*operation*/) { return true; }

/// The time that is left of a wait.
class Timeout {
 public:
  explicit Timeout(uint64_t nanoseconds) : whole_(nanoseconds) {}
  uint64_t left() const {
    const auto spent = static_cast<uint64_t>(std::chrono::nanoseconds(Clock::now() - start_).count());
    return whole_ == UINT64_MAX ? whole_ : whole_ - std::min(whole_, spent);
  }

 private:
  using Clock = std::chrono::steady_clock;
  uint64_t whole_;
  Clock::time_point start_ = Clock::now();
};

template <auto Command, VkStructureType Type, typename Batch>
VKAPI_ATTR VkResult VKAPI_CALL enqueue(VkQueue queue, uint32_t count, const Batch* given, VkFence fence) {
  auto& self = Queues::of(queue);
  if (self.backlog.hasFailed()) return VK_ERROR_DEVICE_LOST;
  bool mustWait = std::any_of(given, given + count, [](const Batch& batch) { return isSplit(batch); });
  if (!mustWait && self.backlog.isEmpty()) return (self.next.*Command)(queue, count, given, fence);

  const bool prepared = attempt([&] {
    const Batch onlyTheFence = {Type};
    const auto batches = count != 0 ? std::span(given, count) : std::span(&onlyTheFence, 1);
    std::list<QueueOperation> operations;
    for (const Batch& batch : batches) {
      QueueOperation& operation = operations.emplace_back();
      if (&batch == &batches.back()) operation.fence = fence;
      describe(operation, batch, self.timelines);
      mustWait = mustWait || self.backlog.has([&](VkQueue other, const QueueOperation& earlier) {
        return other == queue || operation.follows(earlier);
      });
    }
    if (mustWait) self.backlog.add(queue, std::move(operations));
  });
  if (!prepared) return VK_ERROR_OUT_OF_HOST_MEMORY;
  return mustWait ? VK_SUCCESS : (self.next.*Command)(queue, count, given, fence);
}

/// Presenting may block, and its results cannot be given later.
VKAPI_ATTR VkResult VKAPI_CALL QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR* info) {
  auto& self = Queues::of(queue);
  self.backlog.waitUntilIssued([queue, info](VkQueue other, const QueueOperation& earlier) {
    const auto isAwaited = [&](const SemaphoreUse& signal) {
      return std::ranges::contains(std::span(info->pWaitSemaphores, info->waitSemaphoreCount), signal.semaphore);
    };
    return other == queue || std::ranges::any_of(earlier.signals, isAwaited);
  });
  return self.backlog.hasFailed() ? VK_ERROR_DEVICE_LOST : self.next.QueuePresentKHR(queue, info);
}

VKAPI_ATTR VkResult VKAPI_CALL QueueWaitIdle(VkQueue queue) {
  auto& self = Queues::of(queue);
  self.backlog.waitUntilIssued([queue](VkQueue other, const QueueOperation&) { return other == queue; });
  return self.unlessFailed(self.next.QueueWaitIdle(queue));
}

VKAPI_ATTR VkResult VKAPI_CALL DeviceWaitIdle(VkDevice handle) {
  auto& self = Queues::of(handle);
  self.backlog.waitUntilIssued(anyOperation);
  return self.unlessFailed(self.next.DeviceWaitIdle(handle));
}

Deferrals::Filter signalling(const std::span<const VkFence>& fences) {
  return [&fences](VkQueue, const QueueOperation& operation) { return std::ranges::contains(fences, operation.fence); };
}

/// The driver may not be asked about a fence while another thread submits it.
VKAPI_ATTR VkResult VKAPI_CALL GetFenceStatus(VkDevice handle, VkFence fence) {
  auto& self = Queues::of(handle);
  if (self.backlog.has(signalling({&fence, 1}))) return VK_NOT_READY;
  return self.unlessFailed(self.next.GetFenceStatus(handle, fence));
}

VKAPI_ATTR VkResult VKAPI_CALL WaitForFences(VkDevice handle, uint32_t count, const VkFence* handles, VkBool32 all,
                                             uint64_t nanoseconds) {
  auto& self = Queues::of(handle);
  const std::span fences(handles, count);
  const Timeout timeout(nanoseconds);
  const uint64_t atOnce = all != VK_FALSE ? UINT64_MAX : kPollNanoseconds;
  while (!self.backlog.waitUntilIssued(signalling(fences), std::min(timeout.left(), atOnce))) {
    for (const VkFence fence : all != VK_FALSE ? fences.first(0) : fences) {
      if (const VkResult status = GetFenceStatus(handle, fence); status != VK_NOT_READY) return status;
    }
    if (timeout.left() == 0) return VK_TIMEOUT;
  }
  if (self.backlog.hasFailed()) return VK_ERROR_DEVICE_LOST;
  return self.next.WaitForFences(handle, count, handles, all, timeout.left());
}

VKAPI_ATTR VkResult VKAPI_CALL WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo* info, uint64_t nanoseconds) {
  auto& self = Queues::of(handle);
  const Timeout timeout(nanoseconds);
  VkResult result = VK_SUCCESS;
  do {
    const uint64_t atOnce = self.backlog.isEmpty() ? UINT64_MAX : kWatchNanoseconds;
    result = self.unlessFailed(VK_SUCCESS);
    if (result == VK_SUCCESS) result = self.next.WaitSemaphores(handle, info, std::min(timeout.left(), atOnce));
  } while (result == VK_TIMEOUT && timeout.left() != 0);
  if (result == VK_SUCCESS) self.backlog.letCallsReturn();
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL GetSemaphoreCounterValue(VkDevice handle, VkSemaphore semaphore, uint64_t* value) {
  auto& self = Queues::of(handle);
  const VkResult result = self.next.GetSemaphoreCounterValue(handle, semaphore, value);
  self.backlog.letCallsReturn();
  return self.unlessFailed(result);
}

/// Some drivers wait by idling the device, which would not cover the backlog.
VKAPI_ATTR VkResult VKAPI_CALL GetQueryPoolResults(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
                                                   size_t bytes, void* data, VkDeviceSize stride,
                                                   VkQueryResultFlags flags) {
  auto& self = Queues::of(handle);
  const VkQueryResultFlags polling = flags & ~(VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_PARTIAL_BIT);
  while ((flags & VK_QUERY_RESULT_WAIT_BIT) != 0 && !self.backlog.waitUntilIssued(anyOperation, kWatchNanoseconds)) {
    const VkResult result = self.next.GetQueryPoolResults(handle, pool, first, count, bytes, data, stride, polling);
    if (result != VK_NOT_READY) return result;
  }
  if (self.backlog.hasFailed()) return VK_ERROR_DEVICE_LOST;
  return self.next.GetQueryPoolResults(handle, pool, first, count, bytes, data, stride, flags);
}

// A sync file can be exported only once its signal has been submitted.

VKAPI_ATTR VkResult VKAPI_CALL GetFenceFdKHR(VkDevice handle, const VkFenceGetFdInfoKHR* info, int* file) {
  auto& self = Queues::of(handle);
  if (info->handleType == VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT) {
    self.backlog.waitUntilIssued(signalling({&info->fence, 1}));
  }
  return self.next.GetFenceFdKHR(handle, info, file);
}

VKAPI_ATTR VkResult VKAPI_CALL GetSemaphoreFdKHR(VkDevice handle, const VkSemaphoreGetFdInfoKHR* info, int* file) {
  auto& self = Queues::of(handle);
  self.backlog.waitUntilIssued([info](VkQueue, const QueueOperation& operation) {
    return info->handleType == VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT &&
           std::ranges::contains(operation.signals, info->semaphore, &SemaphoreUse::semaphore);
  });
  return self.next.GetSemaphoreFdKHR(handle, info, file);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateSemaphore(VkDevice handle, const VkSemaphoreCreateInfo* info,
                                               const VkAllocationCallbacks* allocator, VkSemaphore* semaphore) {
  auto& self = Queues::of(handle);
  const VkResult result = self.next.CreateSemaphore(handle, info, allocator, semaphore);
  const auto* type = findInChain<VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  if (result != VK_SUCCESS || type == nullptr || type->semaphoreType != VK_SEMAPHORE_TYPE_TIMELINE) return result;
  if (attempt([&] { self.timelines.insert(handleBits(*semaphore), true); })) return result;
  self.next.DestroySemaphore(handle, *semaphore, allocator);
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL DestroySemaphore(VkDevice handle, VkSemaphore semaphore,
                                            const VkAllocationCallbacks* allocator) {
  auto& self = Queues::of(handle);
  self.timelines.erase(handleBits(semaphore));
  self.next.DestroySemaphore(handle, semaphore, allocator);
}

Queues::Queues(SimulatedDevice& host) : Feature(host) {
  const Hook hooks[] = {
      CLASP_HOOK_AS(QueueSubmit, enqueue<&DeviceDispatch::QueueSubmit, VK_STRUCTURE_TYPE_SUBMIT_INFO>),
      CLASP_HOOK_AS(QueueSubmit2, enqueue<&DeviceDispatch::QueueSubmit2, VK_STRUCTURE_TYPE_SUBMIT_INFO_2>),
      CLASP_HOOK_AS(QueueBindSparse, enqueue<&DeviceDispatch::QueueBindSparse, VK_STRUCTURE_TYPE_BIND_SPARSE_INFO>),
      CLASP_HOOK(QueuePresentKHR),
      CLASP_HOOK(QueueWaitIdle),
      CLASP_HOOK(DeviceWaitIdle),
      CLASP_HOOK(GetFenceStatus),
      CLASP_HOOK(WaitForFences),
      CLASP_HOOK(WaitSemaphores),
      CLASP_HOOK(GetSemaphoreCounterValue),
      CLASP_HOOK(GetQueryPoolResults),
      CLASP_HOOK(GetFenceFdKHR),
      CLASP_HOOK(GetSemaphoreFdKHR),
      CLASP_HOOK(CreateSemaphore),
      CLASP_HOOK(DestroySemaphore),
  };
  interceptAtBottom(device, hooks, next);
}

}  // namespace

void startSplit(SimulatedDevice& device) {
  if (!device.traces()) return;
  startSplitRecording(device);
  device.require<Queues>();
}

}  // namespace clasp::simulator
