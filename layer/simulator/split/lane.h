#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "simulator/objects/simulated_device.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {

/// The driver's side of a queue, for the thread that works off its backlog.
class Lane {
 public:
  /// `driver` has the next layer's queue commands.
  Lane(SimulatedDevice& device, const DeviceDispatch& driver, VkQueue queue)
      : device_(device), driver_(driver), queue_(queue) {}
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane();

  /// Runs what `record` records, after all earlier work on the queue, and waits for it. Throws on failure.
  void run(const std::function<void(VkCommandBuffer)>& record);

  /// Calls one of the driver's queue commands. Throws on failure.
  template <typename Command, typename... Args>
  void issue(Command DeviceDispatch::* command, Args... args) {
    const std::lock_guard lock(issuing);
    throwIfFailed((driver_.*command)(queue_, args...));
  }

  /// Must be set before run().
  uint32_t family = 0;
  /// Held during each call on the queue.
  std::mutex issuing;
  /// Makes run() give up its wait.
  std::atomic<bool> abandoned = false;

 private:
  void prepare();

  SimulatedDevice& device_;
  const DeviceDispatch& driver_;
  VkQueue queue_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
};

/// Work that the host does in the middle of a command buffer, each time that it executes.
using Interlude = std::shared_ptr<const std::function<void(Lane&)>>;

}  // namespace clasp::simulator
