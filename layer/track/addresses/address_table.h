#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "track/addresses/range.h"

namespace clasp {

/// Keeps a copy of the table's words elsewhere.
class TableObserver {
 public:
  virtual ~TableObserver() = default;
  virtual void replace(std::span<const uint32_t> words) = 0;
  /// Writes must become visible in the order made.
  virtual void write(uint32_t index, std::span<const uint32_t> words) noexcept = 0;
  virtual void set(uint32_t TableRoot::* counter, uint32_t value) noexcept = 0;
  /// The table can no longer be trusted.
  virtual void withdraw() noexcept = 0;
};

/// Ranges of device addresses. One thread edits at a time, while any number read without a lock.
///
/// A range is written before it is linked, at the tail of its list, and its storage is not reused until the table is
/// rebuilt. So a reader with a stale view, such as a GPU's cache, misses only ranges newer than itself.
class AddressTable {
 public:
  using Id = uint32_t;

  /// For the thread that edits the table.
  class View {
   public:
    explicit View(const AddressTable& table) : words_(table.published_.load()) {}

    /// For many searches of a large table, whose waits for memory then overlap.
    void warm(std::span<const uint64_t> addresses) const;

#include "track/addresses/range_search.inc"

   private:
    static constexpr uint32_t kLongestSearch = UINT32_MAX;
    static uint32_t highestBit(uint32_t bits) { return 31 - std::countl_zero(bits); }
    uint32_t likeliestLevel() const { return tableWord(kTableCrowdedLevel); }
    uint32_t tableWord(uint32_t index) const { return std::atomic_ref(words_[index]).load(std::memory_order_acquire); }
    Range tableRange(uint32_t link) const {
      const uint32_t* words = words_ + size_t{link} * kRangeWords;
      // Member by member: copied as a whole, it goes through the stack.
      Range range;
      std::memcpy(&range.start, words + offsetof(Range, start) / sizeof *words, sizeof range.start);
      std::memcpy(&range.size, words + offsetof(Range, size) / sizeof *words, sizeof range.size);
      range.flags = words[offsetof(Range, flags) / sizeof *words];
      range.since = words[offsetof(Range, since) / sizeof *words];
      range.next = tableWord(link * kRangeWords + kRangeNextWord);
      range.owner = words[offsetof(Range, owner) / sizeof *words];
      return range;
    }

    uint32_t* words_;
  };

 private:
  class Visit {
   public:
    explicit Visit(const AddressTable& table);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { readers_.fetch_sub(1, std::memory_order_release); }

   private:
    std::atomic<uint32_t>& readers_;
  };

 public:
  /// For any thread.
  class Reader : Visit, public View {
   public:
    explicit Reader(const AddressTable& table) : Visit(table), View(table) {}
  };

  AddressTable();

  /// `object` is the caller's own, and comes back from objectOf(RangeMatch::owner).
  Id insert(uint64_t start, uint64_t size, uint32_t flags, uint32_t since, uint64_t object);
  void erase(Id id) noexcept;
  uint64_t objectOf(Id id) const { return entries_[id].object; }
  const Range& rangeOf(Id id) const { return entries_[id].range; }
  void setObserver(TableObserver* observer);

 private:
  struct Entry {
    Range range;  // `size` is 0 while the entry is free, and `next` then links the free entries.
    uint64_t object;
    std::array<uint32_t, 2> links;
  };

  struct Storage {
    std::vector<uint32_t> words;
    /// For each link, the one before it. A list's head names its tail.
    std::vector<uint32_t> previous;
    uint32_t nextLink = 0;
  };

  struct alignas(64) ReaderCount {
    std::atomic<uint32_t> value;
  };

  void rebuild();
  void link(Entry& entry);
  void setWord(uint32_t index, uint32_t value);

  static constexpr Id kNoEntry = UINT32_MAX;
  std::vector<Entry> entries_;
  Id firstFree_ = kNoEntry;
  uint32_t liveLinks_ = 0;
  std::array<uint32_t, 32> rangesPerLevel_{};
  Storage storage_;
  Storage spare_;
  TableObserver* observer_ = nullptr;
  alignas(64) std::atomic<uint32_t*> published_{};
  mutable std::array<ReaderCount, 32> readers_{};
};

}  // namespace clasp
