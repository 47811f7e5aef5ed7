#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "track/commands/command_buffer.h"

namespace clasp {

/// Owns the state of a device's command buffers.
class CommandPools {
 public:
  explicit CommandPools(TrackedDevice& device) : device_(device) {}
  CommandPools(const CommandPools&) = delete;
  CommandPools& operator=(const CommandPools&) = delete;
  ~CommandPools() { clear(); }

  /// Gives every command buffer a Part, made from a reference to it. Only while the device is created.
  template <typename Part>
  void addPart() {
    partMakers_.push_back([](CommandBuffer& buffer) { buffer.parts_.add(std::make_unique<Part>(buffer)); });
  }

  void create(VkCommandPool handle, const VkCommandPoolCreateInfo& info) noexcept;
  void destroy(VkCommandPool handle) noexcept;
  void reset(VkCommandPool handle, bool releaseMemory) noexcept;
  void allocate(const VkCommandBufferAllocateInfo& info, const VkCommandBuffer* handles) noexcept;
  void free(VkCommandPool handle, std::span<const VkCommandBuffer> handles) noexcept;
  void clear() noexcept;

  /// False once a command buffer has gone untracked for lack of memory.
  bool isComplete() const { return complete_; }

 private:
  struct Pool {
    uint32_t queueFamily;
    bool isProtected;
    /// The first `live` are allocated. The others wait to be reused.
    std::vector<std::unique_ptr<CommandBuffer>> buffers;
    size_t live = 0;
  };

  std::unique_ptr<CommandBuffer> makeCommandBuffer() const;
  void retire(Pool& pool, size_t index) noexcept;

  TrackedDevice& device_;
  std::vector<void (*)(CommandBuffer&)> partMakers_;
  std::mutex mutex_;
  std::unordered_map<VkCommandPool, Pool> pools_;
  /// Finds a pool without the lock.
  HandleMap<Pool*> index_;
  std::atomic<bool> complete_{true};
};

}  // namespace clasp
