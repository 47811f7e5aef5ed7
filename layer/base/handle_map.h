#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <type_traits>
#include <vector>

namespace clasp {

template <typename Handle>
uint64_t handleBits(Handle handle) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<uintptr_t>(handle);
  } else {
    return handle;
  }
}

/// Maps non-zero handles to pointers or integers; Value{} means absent. Lookups take no lock and write nothing.
template <typename Value>
class HandleMap {
 public:
  Value find(uint64_t key) const {
    for (;; std::this_thread::yield()) {
      const uint32_t version = version_.load(std::memory_order_acquire);
      const Table* table = table_.load(std::memory_order_acquire);
      if (table == nullptr) return {};
      const Slot& slot = table->slots[table->locate(key)];
      const bool hit = slot.key.load(std::memory_order_acquire) == key;
      const Value value = slot.value.load(std::memory_order_acquire);
      if (version % 2 == 0 && version_.load(std::memory_order_acquire) == version) return hit ? value : Value{};
    }
  }

  void insert(uint64_t key, Value value) {
    const std::lock_guard lock(mutex_);
    if (!owner_ || 2 * (size_ + 1) > owner_->slots.size()) grow();
    if (owner_->put(key, value)) ++size_;
  }

  void erase(uint64_t key) {
    const std::lock_guard lock(mutex_);
    if (!owner_ || key == 0) return;
    Table& table = *owner_;
    size_t hole = table.locate(key);
    if (table.slots[hole].key != key) return;
    // Closing the hole moves entries, so lookups that overlap an odd version start again.
    ++version_;
    for (size_t next = (hole + 1) & table.mask; table.slots[next].key != 0; next = (next + 1) & table.mask) {
      const size_t distance = (next - table.home(table.slots[next].key)) & table.mask;
      if (distance < ((next - hole) & table.mask)) continue;
      table.slots[hole].set(table.slots[next].key, table.slots[next].value);
      hole = next;
    }
    table.slots[hole].set(0, Value{});
    ++version_;
    --size_;
  }

 private:
  struct Slot {
    std::atomic<uint64_t> key;
    std::atomic<Value> value;
    void set(uint64_t newKey, Value newValue) {
      value.store(newValue, std::memory_order_release);
      key.store(newKey, std::memory_order_release);
    }
  };

  struct Table {
    explicit Table(size_t capacity) : slots(capacity), mask(capacity - 1), shift(std::countl_zero(uint64_t{mask})) {}

    size_t home(uint64_t key) const { return static_cast<size_t>((key * 0x9E3779B97F4A7C15U) >> shift); }

    /// The slot that holds `key`, or the empty one that ends its run.
    size_t locate(uint64_t key) const {
      for (size_t index = home(key);; index = (index + 1) & mask) {
        const uint64_t found = slots[index].key.load(std::memory_order_acquire);
        if (found == key || found == 0) return index;
      }
    }

    bool put(uint64_t key, Value value) {
      Slot& slot = slots[locate(key)];
      const bool added = slot.key == 0;
      slot.set(key, value);
      return added;
    }

    std::vector<Slot> slots;
    size_t mask;
    int shift;
    /// Lookups may still be in it. All outgrown tables together are smaller than this one.
    std::unique_ptr<Table> outgrown;
  };

  void grow() {
    auto larger = std::make_unique<Table>(owner_ ? 2 * owner_->slots.size() : 16);
    if (owner_) {
      for (const Slot& slot : owner_->slots) {
        if (slot.key != 0) larger->put(slot.key, slot.value);
      }
    }
    larger->outgrown = std::move(owner_);
    owner_ = std::move(larger);
    table_.store(owner_.get(), std::memory_order_release);
  }

  std::atomic<const Table*> table_{};
  std::atomic<uint32_t> version_{};
  std::mutex mutex_;
  std::unique_ptr<Table> owner_;
  size_t size_ = 0;
};

/// A global that is never destroyed: a program's static destructors run after a layer's, and may still call Vulkan.
template <typename T>
union Immortal {
  constexpr Immortal() noexcept : value() {}
  Immortal(const Immortal&) = delete;
  Immortal& operator=(const Immortal&) = delete;
  ~Immortal() {}  // NOLINT(modernize-use-equals-default): a union's default destructor would be deleted.
  T* operator->() { return &value; }
  T value;
};

}  // namespace clasp
