#pragma once

#include "gpu/gpu_memory.h"
#include "track/commands/command_buffer.h"

namespace clasp {

/// Blocks that last as long as a recording, and serve the next one again.
class BlockList {
 public:
  const GpuBlock& next(GpuMemory& memory, Heap heap, VkDeviceSize size) {
    if (used_ == blocks_.size() || blocks_[used_].size() < size) provide(memory, heap, size);
    return blocks_[used_++];
  }
  void rewind() { used_ = 0; }
  void clear() { *this = {}; }

 private:
  void provide(GpuMemory& memory, Heap heap, VkDeviceSize size);

  std::vector<GpuBlock> blocks_;
  size_t used_ = 0;
};

/// The device memory of the commands that a layer has added to a command buffer.
class InjectedMemory final : public CommandBufferPart {
 public:
  explicit InjectedMemory(const CommandBuffer& buffer);
  void reset() noexcept override;
  void release() noexcept override;

  const GpuBlock& newArguments();
  const GpuBlock& upload(VkDeviceSize size) { return uploads_.next(memory_, Heap::kUpload, size); }
  const GpuBlock& readback(VkDeviceSize size) { return readbacks_.next(memory_, Heap::kReadback, size); }
  /// Device memory that this recording's injected commands take turns to use.
  const GpuBlock& scratch(VkDeviceSize size);

 private:
  GpuMemory& memory_;
  BlockList arguments_;
  BlockList uploads_;
  BlockList readbacks_;
  /// In order of size. Earlier commands still use the smaller ones.
  std::vector<GpuBlock> scratch_;
};

}  // namespace clasp
