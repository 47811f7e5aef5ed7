#include "gpu/injected_memory.h"

#include "gpu/gpu_context.h"

namespace clasp {

void BlockList::provide(GpuMemory& memory, Heap heap, VkDeviceSize size) {
  if (used_ == blocks_.size()) blocks_.emplace_back();
  blocks_[used_] = memory.allocate(heap, size);
}

InjectedMemory::InjectedMemory(const CommandBuffer& buffer) : memory_(GpuContext::of(buffer.device).memory) {}

void InjectedMemory::reset() noexcept {
  for (BlockList* list : {&arguments_, &uploads_, &readbacks_}) list->rewind();
  if (scratch_.size() > 1) scratch_.erase(scratch_.begin(), scratch_.end() - 1);
}

void InjectedMemory::release() noexcept {
  for (BlockList* list : {&arguments_, &uploads_, &readbacks_}) list->clear();
  scratch_.clear();
}

const GpuBlock& InjectedMemory::newArguments() { return arguments_.next(memory_, Heap::kUpload, kArgumentBytes); }

const GpuBlock& InjectedMemory::scratch(VkDeviceSize size) {
  if (scratch_.empty() || scratch_.back().size() < size) scratch_.push_back(memory_.allocate(Heap::kDevice, size));
  return scratch_.back();
}

}  // namespace clasp
