#include "gpu/table_mirror.h"

#include <algorithm>

#include "vk/vulkan_util.h"

namespace clasp {
TableMirror::TableMirror(GpuMemory& memory) : memory_(memory), root_(memory.allocate(Heap::kUpload, 512)) {
  *root_.as<TableRoot>() = {};
}

/// If there is no memory for the new copy, shaders go without a table until a later rebuild finds some.
void TableMirror::replace(std::span<const uint32_t> words) {
  dropReplacedTables();
  replaced_.reserve(replaced_.size() + 1);
  GpuBlock fresh;
  if (attempt([&] { fresh = memory_.allocate(Heap::kUpload, words.size_bytes()); })) {
    std::copy(words.begin(), words.end(), fresh.as<uint32_t>());
  }
  publish(fresh.address());
  replaced_.push_back(std::exchange(table_, std::move(fresh)));
  dropReplacedTables();
}

void TableMirror::write(uint32_t index, std::span<const uint32_t> words) noexcept {
  if (table_.address() == 0) return;
  // A loop, since there are too few words for a call to pay.
  for (const uint32_t word : words)
    std::atomic_ref(table_.as<uint32_t>()[index++]).store(word, std::memory_order_relaxed);
  flushWrites();
  if (!replaced_.empty() && ++writes_ % 256 == 0) dropReplacedTables();
}

void TableMirror::set(uint32_t TableRoot::* counter, uint32_t value) noexcept {
  std::atomic_ref(root_.as<TableRoot>()->*counter).store(value, std::memory_order_relaxed);
  flushWrites();
}

void TableMirror::withdraw() noexcept { publish(0); }

void TableMirror::publish(VkDeviceAddress table) noexcept {
  flushWrites();
  std::atomic_ref(root_.as<TableRoot>()->table).store(table, std::memory_order_relaxed);
  flushWrites();
  current_ = table != 0;
}

/// A command counts itself in before it loads the table's address, so any that starts after this test gets the new one.
void TableMirror::dropReplacedTables() noexcept {
  TableRoot& root = *root_.as<TableRoot>();
  const uint32_t left = std::atomic_ref(root.left).load();
  if (std::atomic_ref(root.entered).load() == left) replaced_.clear();
}

}  // namespace clasp
