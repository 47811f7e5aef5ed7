// The part of BufferTracker that knows which pieces of sparse buffers have memory.
#include <algorithm>

#include "gpu/table_mirror.h"
#include "track/addresses/buffer_tracker.h"

namespace clasp {

void BufferTracker::bindSparse(std::span<const VkBindSparseInfo> batches, uint64_t ticket) noexcept {
  edit([&] {
    noteSparseEdit();
    for (const VkBindSparseInfo& batch : batches) {
      // With nothing to wait for, an unbind may happen at once, so the program has finished with the range.
      const uint64_t leavingTicket = batch.waitSemaphoreCount != 0 ? ticket : 0;
      for (const VkSparseBufferMemoryBindInfo& binds : std::span(batch.pBufferBinds, batch.bufferBindCount)) {
        if (!pieces_.contains(binds.buffer)) continue;
        for (const auto& bind : std::span(binds.pBinds, binds.bindCount)) bindPiece(binds.buffer, bind, leavingTicket);
      }
    }
    noteSparseEdit();
  });
}

void BufferTracker::bindPiece(VkBuffer handle, const VkSparseMemoryBind& bind, uint64_t leavingTicket) {
  const VkDeviceSize end = bind.resourceOffset + bind.size;
  if (end <= bind.resourceOffset) return;
  splitPieceAt(handle, bind.resourceOffset);
  splitPieceAt(handle, end);

  Pieces& pieces = pieces_.at(handle);
  const bool unbinds = bind.memory == VK_NULL_HANDLE;
  uint32_t since = tick();
  for (auto next = pieces.lower_bound(bind.resourceOffset); next != pieces.end() && next->first < end;) {
    const auto [begin, old] = *next;
    const uint32_t oldSince = table_.sinceOf(old.binding.range);
    // Builds that are still queued may use what the old memory holds, so a rebound range keeps its age.
    since = std::min(since, oldSince);
    removeBinding(old.binding);
    next = pieces.erase(next);
    if (unbinds && leavingTicket != 0) addPiece(handle, begin, old.end, old.binding.uses, oldSince, leavingTicket);
  }
  if (!unbinds) addPiece(handle, bind.resourceOffset, end, &memories_[bind.memory], since, 0);
}

void BufferTracker::settleUnbinds(VkBuffer handle, VkDeviceSize offset, VkDeviceSize size, uint64_t ticket) noexcept {
  edit([&] {
    const auto found = pieces_.find(handle);
    if (found == pieces_.end()) return;
    tick();
    Pieces& pieces = found->second;
    for (auto next = pieces.lower_bound(offset); next != pieces.end() && next->first < offset + size;) {
      if (next->second.leavingTicket == ticket) {
        removeBinding(next->second.binding);
        next = pieces.erase(next);
      } else {
        ++next;
      }
    }
  });
}

void BufferTracker::addPiece(VkBuffer handle, VkDeviceSize begin, VkDeviceSize end, Uses* uses, uint32_t since,
                             uint64_t ticket) {
  const uint32_t flags = kRangeResident | (ticket != 0 ? kRangeLeaving : 0);
  const VkDeviceAddress start = buffers_.at(handle).address + begin;
  pieces_.at(handle)[begin] = {end, addBinding({handle, begin}, uses, start, end - begin, flags, since), ticket};
}

void BufferTracker::splitPieceAt(VkBuffer handle, VkDeviceSize offset) {
  Pieces& pieces = pieces_.at(handle);
  const auto after = pieces.lower_bound(offset);
  if (after == pieces.begin()) return;
  const auto [begin, whole] = *std::prev(after);
  if (whole.end <= offset) return;
  const uint32_t since = table_.sinceOf(whole.binding.range);
  addPiece(handle, begin, offset, whole.binding.uses, since, whole.leavingTicket);
  addPiece(handle, offset, whole.end, whole.binding.uses, since, whole.leavingTicket);
  removeBinding(whole.binding);
}

/// A running shader may see a piece go without seeing its replacement, so it must know that an edit overlapped it.
void BufferTracker::noteSparseEdit() {
  if (mirror_ != nullptr) mirror_->set(&TableRoot::sparseEdits, ++sparseEdits_);
}

}  // namespace clasp
