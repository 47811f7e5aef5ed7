// The part of BufferTracker that knows which pieces of sparse buffers have memory.
#include <algorithm>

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
  const Piece fresh = {
      end, {.memory = unbinds ? nullptr : &memories_[bind.memory]}, bind.memoryOffset - bind.resourceOffset};
  auto next = pieces.lower_bound(bind.resourceOffset);
  if (next != pieces.end() && next->first < end) noteRelease(buffers_.at(handle).flags);
  uint32_t since = clock();
  while (next != pieces.end() && next->first < end) {
    auto [begin, old] = *next;
    const uint32_t oldSince = table_.rangeOf(old.binding.range).since;
    // The range keeps its age if it keeps its memory, or if builds that are still queued may use the old one.
    const bool unchanged = old.binding.memory == fresh.binding.memory && old.shift == fresh.shift;
    if (unchanged || leavingTicket != 0 || old.leavingTicket != 0) since = std::min(since, oldSince);
    removeBinding(old.binding);
    next = pieces.erase(next);
    old.leavingTicket = leavingTicket;
    if (unbinds && leavingTicket != 0) addPiece(handle, begin, old, oldSince);
  }
  if (!unbinds) addPiece(handle, bind.resourceOffset, fresh, since);
}

void BufferTracker::settleUnbinds(VkBuffer handle, VkDeviceSize offset, VkDeviceSize size, uint64_t ticket) noexcept {
  edit([&] {
    const auto found = pieces_.find(handle);
    if (found == pieces_.end()) return;
    Pieces& pieces = found->second;
    for (auto next = pieces.lower_bound(offset); next != pieces.end() && next->first < offset + size;) {
      if (next->second.leavingTicket == ticket) {
        removeBinding(next->second.binding);
        next = pieces.erase(next);
      } else {
        ++next;
      }
    }
    noteRelease(buffers_.at(handle).flags);
  });
}

void BufferTracker::addPiece(VkBuffer handle, VkDeviceSize begin, Piece like, uint32_t since) {
  const Buffer& buffer = buffers_.at(handle);
  const uint32_t usage = buffer.flags & ~(kRangeBuffer | kRangeSparse);
  const uint32_t flags = kRangeResident | usage | (like.leavingTicket != 0 ? kRangeLeaving : 0);
  like.binding =
      addBinding({handle, begin}, like.binding.memory, {buffer.address + begin, like.end - begin, flags, since});
  pieces_.at(handle)[begin] = like;
}

void BufferTracker::splitPieceAt(VkBuffer handle, VkDeviceSize offset) {
  Pieces& pieces = pieces_.at(handle);
  const auto after = pieces.lower_bound(offset);
  if (after == pieces.begin()) return;
  const auto [begin, whole] = *std::prev(after);
  if (whole.end <= offset) return;
  const uint32_t since = table_.rangeOf(whole.binding.range).since;
  Piece front = whole;
  front.end = offset;
  addPiece(handle, begin, front, since);
  addPiece(handle, offset, whole, since);
  removeBinding(whole.binding);
}

/// A running shader may see a piece go without seeing its replacement, so it must know that an edit overlapped it.
void BufferTracker::noteSparseEdit() {
  if (mirror_ != nullptr) mirror_->set(&TableRoot::sparseEdits, ++sparseEdits_);
}

}  // namespace clasp
