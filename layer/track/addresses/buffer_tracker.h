#pragma once

#include <vulkan/vulkan_core.h>

#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "base/event.h"
#include "base/node_pool.h"
#include "track/addresses/address_table.h"

namespace clasp {

struct BufferExtent {
  VkBuffer buffer;
  VkDeviceAddress address;
  VkDeviceSize size;
};

struct AddressRange {
  VkDeviceAddress address = 0;
  VkDeviceSize size = 0;
};

enum class Release : uint8_t { kBufferDestroyed, kMemoryFreed };

/// Totals over the bound parts of buffers. Any thread may read them.
struct BufferTotals {
  std::atomic<uint64_t> bytes;
  /// Of buffers with acceleration structure storage usage.
  std::atomic<uint64_t> objectBytes;
  std::atomic<uint64_t> objectRanges;
  /// Those whose usage suits a build's inputs too.
  std::atomic<uint64_t> mixedRanges;
};

/// Follows buffers, their memory and ordinary acceleration structures into the address table.
/// If it ever runs out of memory it gives up for good, since a table with holes would raise false alarms.
class BufferTracker {
 public:
  const AddressTable& table() const { return table_; }
  const BufferTotals& totals() const { return totals_; }
  bool isComplete() const { return complete_.load(std::memory_order_relaxed); }
  /// As in TableRoot.
  uint32_t lastRelease() const { return lastRelease_.load(std::memory_order_relaxed); }
  uint32_t clock() const { return clock_.load(std::memory_order_relaxed); }
  /// Returns the new time.
  uint32_t advanceClock() noexcept;
  void abandon() noexcept {
    edit([&] { giveUp(); });
  }
  void setMirror(TableObserver* mirror);

  /// `address` is given here for a sparse buffer, and at bind() for any other.
  void create(VkBuffer handle, VkDeviceSize size, VkBufferUsageFlags2 usage, VkDeviceAddress address) noexcept;
  void destroy(VkBuffer handle) noexcept;
  template <typename GetAddress>
  void bind(VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset, GetAddress getAddress) noexcept {
    edit([&] {
      const auto found = buffers_.find(handle);
      if (found == buffers_.end() || found->second.address != 0) return;
      Buffer& buffer = found->second;
      buffer.memory = memory;
      buffer.offset = offset;
      if ((buffer.flags & kRangeBuffer) != 0) bindAt(handle, buffer, getAddress());
    });
  }
  void freeMemory(VkDeviceMemory memory) noexcept;

  /// An unbind that waits for a semaphore leaves its range "leaving" until settleUnbinds() is given the same ticket.
  void bindSparse(std::span<const VkBindSparseInfo> batches, uint64_t ticket) noexcept;
  void settleUnbinds(VkBuffer handle, VkDeviceSize offset, VkDeviceSize size, uint64_t ticket) noexcept;

  /// Returns whether its buffer is wholly bound.
  bool addStructure(VkAccelerationStructureKHR handle, VkBuffer buffer, VkDeviceSize offset,
                    VkDeviceSize size) noexcept;
  void placeStructure(VkAccelerationStructureKHR handle, VkDeviceAddress address) noexcept;
  void removeStructure(VkAccelerationStructureKHR handle) noexcept;
  /// Empty if its address is unknown.
  AddressRange rangeOf(VkAccelerationStructureKHR handle);

  /// Prefers a buffer with the usage, which is a set of kUsage bits.
  std::optional<BufferExtent> bufferAt(VkDeviceAddress address, uint32_t usage);
  /// The addresses of a part of a buffer, or nothing if it has none.
  AddressRange rangeOf(VkBuffer handle, VkDeviceSize offset, VkDeviceSize size);
  /// The addresses of a part of a buffer, or nothing if no object can be in that memory.
  AddressRange whereObjectsMayBe(VkBuffer handle, VkDeviceSize offset, VkDeviceSize size);
  bool mayHoldObjects(VkDeviceAddress address);
  /// Objects were built in a buffer that lacks the usage, so from now on they are looked for in every buffer.
  void expectObjectsAnywhere() { objectsAnywhere_ = true; }

  /// A buffer's addresses are no longer valid. Sent with the tracker locked.
  Event<const BufferExtent&, Release> addressesReleased;

 private:
  struct Use {
    VkBuffer buffer;
    VkDeviceSize offset;
  };

  struct Memory {
    using allocator_type = std::pmr::polymorphic_allocator<>;
    explicit Memory(allocator_type allocator) : uses(allocator) {}
    std::pmr::list<Use> uses;
    /// The address of offset 0, once a buffer for objects has shown it.
    VkDeviceAddress objectBase = 0;
    /// No buffer that is bound to it, sparse ones aside, goes past this offset.
    VkDeviceSize reach = 0;
  };

  /// A range of the table that lasts as long as a piece of memory stays bound.
  struct Binding {
    AddressTable::Id range;
    Memory* memory;
    std::pmr::list<Use>::iterator use;
  };

  struct Piece {
    VkDeviceSize end;
    Binding binding;
    VkDeviceSize shift;      // From an offset in the buffer to that in the memory.
    uint64_t leavingTicket;  // 0 unless leaving.
  };
  using Pieces = std::pmr::map<VkDeviceSize, Piece>;

  struct Buffer {
    VkDeviceSize size;
    uint32_t flags;
    VkDeviceAddress address = 0;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
    std::optional<Binding> binding;
  };

  struct Structure {
    VkBuffer buffer;
    VkDeviceSize offset;
    VkDeviceSize size;
    std::optional<AddressTable::Id> range;
  };

  template <typename Edit>
  void edit(Edit&& change) noexcept {
    const std::lock_guard lock(mutex_);
    try {
      if (isComplete()) change();
    } catch (const std::exception&) {
      giveUp();
    }
  }

  void giveUp() noexcept;
  void bindAt(VkBuffer handle, Buffer& buffer, VkDeviceAddress address);
  void inheritFromAliases(VkBuffer handle, const Buffer& buffer);
  void bequeathToAlias(const Range& range);
  void addHeritage(VkBuffer heir, VkDeviceAddress start, VkDeviceAddress end, uint32_t since);
  uint32_t tick();
  void noteRelease(uint32_t flags);
  Binding addBinding(Use use, Memory* memory, const Range& range);
  void removeBinding(const Binding& binding);
  void countRange(const Range& range, uint64_t sign);
  void release(VkBuffer handle, Buffer& buffer, Release cause);

  void bindPiece(VkBuffer handle, const VkSparseMemoryBind& bind, uint64_t leavingTicket);
  void addPiece(VkBuffer handle, VkDeviceSize begin, Piece like, uint32_t since);
  void splitPieceAt(VkBuffer handle, VkDeviceSize offset);
  void noteSparseEdit();

  std::mutex mutex_;
  std::atomic<bool> complete_{true};
  std::atomic<bool> objectsAnywhere_{false};
  AddressTable table_;
  BufferTotals totals_{};
  TableObserver* mirror_ = nullptr;
  std::atomic<uint32_t> clock_{0};
  uint32_t sparseEdits_ = 0;
  std::atomic<uint32_t> lastRelease_{0};
  // Nodes are recycled, so a program that keeps creating and destroying buffers allocates nothing.
  NodePool pool_;
  std::pmr::unordered_map<VkBuffer, Buffer> buffers_{&pool_};
  std::pmr::unordered_map<VkDeviceMemory, Memory> memories_{&pool_};
  std::pmr::unordered_map<VkBuffer, Pieces> pieces_{&pool_};
  std::pmr::unordered_multimap<VkBuffer, AddressTable::Id> heritage_{&pool_};
  std::pmr::unordered_map<VkAccelerationStructureKHR, Structure> structures_{&pool_};
};

}  // namespace clasp
