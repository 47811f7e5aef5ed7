#pragma once

#include "track/tracked_device.h"

namespace clasp {

/// A call by which the program may have learnt that work is done.
struct Wait {
  const char* command;
  /// Fences that the call names, and which therefore exist.
  std::span<const VkFence> fences = {};
  /// All work on `idleQueue` has finished, or on every queue if that is null.
  bool idle = false;
  VkQueue idleQueue = VK_NULL_HANDLE;

  bool showsIdle(VkQueue queue) const { return idle && (idleQueue == VK_NULL_HANDLE || idleQueue == queue); }
};

/// Turns submits and waits into events. They are sent inside the program's call, under no lock.
class QueueEvents : public Feature<QueueEvents, TrackedDevice> {
 public:
  explicit QueueEvents(TrackedDevice& host);

  /// For each command buffer of a submit, and then once for all of them, before the driver gets it.
  Event<VkQueue, CommandBuffer&> submitting;
  Event<VkQueue, VkFence> aboutToSubmit;
  /// None of the submit will execute.
  Event<VkQueue> submitFailed;
  /// Also sent at the start of each submit.
  Event<const Wait&> waited;
  /// With the command that returned VK_ERROR_DEVICE_LOST.
  Event<const char*> deviceLost;
};

}  // namespace clasp
