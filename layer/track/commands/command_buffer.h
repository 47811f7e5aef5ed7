#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <vector>

#include "base/handle_map.h"
#include "base/typed_set.h"
#include "track/labels.h"

namespace clasp {

class CommandBuffer;
class TrackedDevice;

enum class Predication : uint8_t {
  kOff,
  kOn,
  /// Inherited, or begun in a way that the layer cannot repeat, so it cannot be paused.
  kUnpausable,
};

/// Everything that vkBeginCommandBuffer resets.
struct RecordingState {
  bool recording = false;
  bool inRenderPass = false;
  bool willSuspend = false;
  bool suspended = false;
  bool hasRendered = false;
  bool inVideoCoding = false;
  /// The layer could not record work that it must, so vkEndCommandBuffer fails.
  bool outOfMemory = false;
  Predication predication = Predication::kOff;
  VkConditionalRenderingBeginInfoEXT predicate{};
  // At most one of these two is set.
  VkPipeline computePipeline = VK_NULL_HANDLE;
  VkShaderEXT computeShader = VK_NULL_HANDLE;
  VkPipeline rayTracingPipeline = VK_NULL_HANDLE;
};

/// What one feature remembers about each command buffer.
class CommandBufferPart {
 public:
  CommandBufferPart() = default;
  CommandBufferPart(const CommandBufferPart&) = delete;
  CommandBufferPart& operator=(const CommandBufferPart&) = delete;
  virtual ~CommandBufferPart() = default;

  // As CommandBuffer's.
  virtual void reset() noexcept = 0;
  virtual void release() noexcept {}
  virtual void execute(const CommandBuffer& /*secondary*/) noexcept {}
};

/// Vulkan has the program synchronise each command pool, so nothing here needs a lock.
class CommandBuffer {
 public:
  explicit CommandBuffer(TrackedDevice& parent) : device(parent) {}
  CommandBuffer(const CommandBuffer&) = delete;
  CommandBuffer& operator=(const CommandBuffer&) = delete;

  /// Null unless the handle is a tracked command buffer. It is not dereferenced.
  static CommandBuffer* find(VkCommandBuffer handle) { return known_->find(handleBits(handle)); }

  /// Forgets the recording, but keeps its memory for the next one.
  void reset() noexcept;
  /// Also gives back its device memory: the handle is about to be freed.
  void release() noexcept;
  void execute(std::span<const VkCommandBuffer> secondaries) noexcept;

  /// Whether a compute dispatch is valid at this point.
  bool acceptsDispatches() const {
    return state.recording && !state.inRenderPass && !state.suspended && !state.inVideoCoding && !isProtected &&
           (queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  }

  /// Only for a part that was given to CommandPools::addPart().
  template <typename Part>
  Part& part() const {
    return *parts_.find<Part>();
  }

  TrackedDevice& device;
  VkCommandBuffer handle = VK_NULL_HANDLE;
  VkCommandPool pool = VK_NULL_HANDLE;
  uint32_t queueFamily = 0;
  VkQueueFlags queueFlags = 0;
  bool isSecondary = false;
  bool isProtected = false;
  RecordingState state;
  Labels labels;

 private:
  friend class CommandPools;
  static inline Immortal<HandleMap<CommandBuffer*>> known_;

  size_t indexInPool_ = 0;
  TypedSet<CommandBufferPart> parts_;
};

}  // namespace clasp
