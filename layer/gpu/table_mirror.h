#pragma once

#include <atomic>
#include <vector>

#include "gpu/gpu_memory.h"
#include "track/addresses/address_table.h"

namespace clasp {

/// The address table's copy on the device. Each edit is written through at once, so a submit has nothing to upload,
/// and a command that waits on a timeline sees buffers that were created after it was submitted.
class TableMirror final : public TableObserver {
 public:
  explicit TableMirror(GpuMemory& memory);

  void replace(std::span<const uint32_t> words) override;
  void write(uint32_t index, std::span<const uint32_t> words) noexcept override;
  void set(uint32_t TableRoot::* counter, uint32_t value) noexcept override;
  void withdraw() noexcept override;

  VkDeviceAddress rootAddress() const { return root_.address(); }
  bool isCurrent() const { return current_.load(std::memory_order_relaxed); }

 private:
  void publish(VkDeviceAddress table) noexcept;
  void dropReplacedTables() noexcept;

  GpuMemory& memory_;
  GpuBlock root_;
  GpuBlock table_;
  std::vector<GpuBlock> replaced_;
  uint32_t writes_ = 0;
  std::atomic<bool> current_{false};
};

}  // namespace clasp
