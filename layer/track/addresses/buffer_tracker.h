#pragma once

#include <vulkan/vulkan_core.h>

#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "base/node_pool.h"
#include "track/addresses/address_table.h"

namespace clasp {

class TableMirror;

struct BufferExtent {
  VkBuffer buffer;
  VkDeviceAddress address;
  VkDeviceSize size;
};

enum class Release { kBufferDestroyed, kMemoryFreed };

class BufferListener {
 public:
  virtual ~BufferListener() = default;
  /// A buffer's addresses are no longer valid. Called with the tracker locked.
  virtual void addressesReleased(const BufferExtent& /*extent*/, Release /*cause*/) {}
};

/// Follows buffers, their memory and ordinary acceleration structures into the address table.
/// If it ever runs out of memory it gives up for good, since a table with holes would raise false alarms.
class BufferTracker {
 public:
  explicit BufferTracker(BufferListener& listener) : listener_(listener) {}

  const AddressTable& table() const { return table_; }
  bool isComplete() const { return complete_.load(std::memory_order_relaxed); }
  /// As TableRoot::releases.
  uint32_t releases() const { return releases_.load(std::memory_order_relaxed); }
  void abandon() noexcept {
    edit([&] { giveUp(); });
  }
  void setMirror(TableMirror* mirror);

  /// `address` is given here for a sparse buffer, and at bind() for any other.
  void create(VkBuffer handle, VkDeviceSize size, VkBufferUsageFlags2 usage, VkDeviceAddress address) noexcept;
  void destroy(VkBuffer handle) noexcept;
  template <typename GetAddress>
  void bind(VkBuffer handle, VkDeviceMemory memory, GetAddress getAddress) noexcept {
    edit([&] {
      const auto found = buffers_.find(handle);
      if (found != buffers_.end() && found->second.address == 0) bindAt(handle, found->second, memory, getAddress());
    });
  }
  void freeMemory(VkDeviceMemory memory) noexcept;

  /// An unbind that waits for a semaphore leaves its range "leaving" until settleUnbinds() is given the same ticket.
  void bindSparse(std::span<const VkBindSparseInfo> batches, uint64_t ticket) noexcept;
  void settleUnbinds(VkBuffer handle, VkDeviceSize offset, VkDeviceSize size, uint64_t ticket) noexcept;

  void addOrdinaryStructure(VkAccelerationStructureKHR handle, VkDeviceAddress address) noexcept;
  void removeOrdinaryStructure(VkAccelerationStructureKHR handle) noexcept;

  bool hasAddress(VkBuffer handle);
  /// Prefers a buffer with the usage, which is a set of kUsage bits.
  std::optional<BufferExtent> bufferAt(VkDeviceAddress address, uint32_t usage);

 private:
  struct Use {
    VkBuffer buffer;
    VkDeviceSize offset;
  };
  using Uses = std::pmr::list<Use>;

  /// A range of the table that lasts as long as a piece of memory stays bound.
  struct Binding {
    AddressTable::Id range;
    Uses* uses;
    Uses::iterator use;
  };

  struct Piece {
    VkDeviceSize end;
    Binding binding;
    uint64_t leavingTicket;  // 0 unless leaving.
  };
  using Pieces = std::pmr::map<VkDeviceSize, Piece>;

  struct Buffer {
    VkDeviceSize size;
    uint32_t flags;
    VkDeviceAddress address = 0;
    std::optional<Binding> binding;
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
  void bindAt(VkBuffer handle, Buffer& buffer, VkDeviceMemory memory, VkDeviceAddress address);
  uint32_t birthTime(VkDeviceAddress address, const Buffer& buffer);
  uint32_t tick();
  Binding addBinding(Use use, Uses* uses, uint64_t start, uint64_t size, uint32_t flags, uint32_t since);
  void removeBinding(const Binding& binding);
  void release(VkBuffer handle, Buffer& buffer, Release cause);

  void bindPiece(VkBuffer handle, const VkSparseMemoryBind& bind, uint64_t leavingTicket);
  void addPiece(VkBuffer handle, VkDeviceSize begin, VkDeviceSize end, Uses* uses, uint32_t since, uint64_t ticket);
  void splitPieceAt(VkBuffer handle, VkDeviceSize offset);
  void noteSparseEdit();

  BufferListener& listener_;
  std::mutex mutex_;
  std::atomic<bool> complete_{true};
  AddressTable table_;
  TableMirror* mirror_ = nullptr;
  uint32_t clock_ = 0;
  uint32_t sparseEdits_ = 0;
  std::atomic<uint32_t> releases_{0};
  // Nodes are recycled, so a program that keeps creating and destroying buffers allocates nothing.
  NodePool pool_;
  std::pmr::unordered_map<VkBuffer, Buffer> buffers_{&pool_};
  std::pmr::unordered_map<VkDeviceMemory, Uses> memories_{&pool_};
  std::pmr::unordered_map<VkBuffer, Pieces> pieces_{&pool_};
  std::pmr::unordered_map<VkAccelerationStructureKHR, AddressTable::Id> structures_{&pool_};
};

}  // namespace clasp
