#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <vector>

#include "base/handle_map.h"
#include "gpu/gpu_memory.h"

namespace clasp {

class ClusterDevice;

enum class Predication : uint8_t {
  kOff,
  kOn,
  /// Inherited, or begun in a way that the layer cannot repeat, so it cannot be paused.
  kUnpausable,
};

/// Everything that vkBeginCommandBuffer resets.
struct RecordingState {
  bool recording = false;
  bool simultaneous = false;
  bool inRenderPass = false;
  bool willSuspend = false;
  bool suspended = false;
  bool hasRendered = false;
  bool inVideoCoding = false;
  bool countsComputeInvocations = false;
  /// The layer could not record work that it must, so vkEndCommandBuffer fails.
  bool outOfMemory = false;
  Predication predication = Predication::kOff;
  VkConditionalRenderingBeginInfoEXT predicate{};
  // At most one of these two is set.
  VkPipeline computePipeline = VK_NULL_HANDLE;
  VkShaderEXT computeShader = VK_NULL_HANDLE;
  VkPipeline rayTracingPipeline = VK_NULL_HANDLE;
};

/// Vulkan has the program synchronise each command pool, so nothing here needs a lock.
class CommandBuffer {
 public:
  explicit CommandBuffer(ClusterDevice& parent) : device(parent) {}
  CommandBuffer(const CommandBuffer&) = delete;
  CommandBuffer& operator=(const CommandBuffer&) = delete;
  virtual ~CommandBuffer() = default;

  /// Null unless the handle is a tracked command buffer. It is not dereferenced.
  static CommandBuffer* find(VkCommandBuffer handle) { return known_->find(handleBits(handle)); }

  /// Forgets the recording, but keeps its memory for the next one.
  virtual void reset() noexcept;
  /// Also gives back its device memory: the handle is about to be freed.
  virtual void release() noexcept;
  virtual void execute(std::span<const VkCommandBuffer> secondaries) noexcept;

  /// Whether a compute dispatch is valid at this point.
  bool acceptsDispatches() const {
    return state.recording && !state.inRenderPass && !state.suspended && !state.inVideoCoding && !isProtected &&
           (queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  }

  /// Memory for one injected command's arguments, which lasts as long as the recording.
  const GpuBlock& newArguments();
  /// Device memory that this recording's injected commands take turns to use.
  const GpuBlock& scratch(VkDeviceSize size);

  ClusterDevice& device;
  VkCommandBuffer handle = VK_NULL_HANDLE;
  uint32_t queueFamily = 0;
  VkQueueFlags queueFlags = 0;
  bool isSecondary = false;
  bool isProtected = false;
  RecordingState state;

 private:
  friend class CommandPools;
  static inline Immortal<HandleMap<CommandBuffer*>> known_;

  size_t indexInPool_ = 0;
  std::vector<GpuBlock> arguments_;
  size_t argumentsUsed_ = 0;
  /// In order of size. Earlier commands still use the smaller ones.
  std::vector<GpuBlock> scratch_;
};

}  // namespace clasp
