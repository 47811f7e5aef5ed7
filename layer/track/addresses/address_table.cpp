#include "track/addresses/address_table.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace clasp {
namespace {

static_assert(sizeof(Range) == kRangeWords * sizeof(uint32_t));
static_assert(offsetof(Range, next) == kRangeNextWord * sizeof(uint32_t));

constexpr uint32_t kHighestLevel = 27;
constexpr uint32_t kCrowd = 2048;

uint32_t levelOf(uint64_t size) {
  const auto bits = static_cast<uint32_t>(std::bit_width(size - 1));
  return std::min(bits <= cellShift(0) ? 0 : (bits - cellShift(0) + 1) / 2, kHighestLevel);
}

uint32_t nextWord(uint32_t link) { return link * kRangeWords + kRangeNextWord; }

/// Threads take turns at the counters, so that readers seldom share a cache line.
size_t threadNumber() {
  static std::atomic<size_t> threads;
  thread_local size_t number = 0;
  if (number == 0) number = ++threads;
  return number;
}

}  // namespace

AddressTable::Visit::Visit(const AddressTable& table)
    : readers_(table.readers_[threadNumber() % table.readers_.size()].value) {
  ++readers_;
}

void AddressTable::View::warm(std::span<const uint64_t> addresses) const {
  if (likeliestLevel() == 0) return;
  const uint32_t level = highestBit(likeliestLevel());
  for (const uint64_t address : addresses) {
    // An atomic load is never optimised away, and no branch waits for this one.
    tableWord(nextWord(tableWord(headWord(address >> cellShift(level), level, tableWord(kTableBucketShift)))));
  }
}

AddressTable::AddressTable() { rebuild(); }

AddressTable::Id AddressTable::insert(uint64_t start, uint64_t size, uint32_t flags, uint32_t since, uint64_t object) {
  if (storage_.nextLink + 2 > storage_.previous.size()) rebuild();
  Id id = firstFree_;
  if (id == kNoEntry) {
    id = static_cast<Id>(entries_.size());
    entries_.emplace_back();
  } else {
    firstFree_ = entries_[id].range.next;
  }
  size = std::clamp<uint64_t>(size, 1, std::max<uint64_t>(UINT64_MAX - start, 1));
  entries_[id] = {{start, size, flags, since, 0, id}, object, {}};
  const uint32_t level = levelOf(size);
  if (rangesPerLevel_[level]++ == 0) setWord(kTableLevels, storage_.words[kTableLevels] | 1U << level);
  link(entries_[id]);
  return id;
}

void AddressTable::link(Entry& entry) {
  const Range& range = entry.range;
  const uint32_t level = levelOf(range.size);
  const uint64_t firstCell = range.start >> cellShift(level);
  const uint32_t cells = (range.start + range.size - 1) >> cellShift(level) == firstCell ? 1 : 2;
  entry.links = {};
  for (uint32_t cell = 0; cell < cells; ++cell) {
    const uint32_t added = entry.links[cell] = storage_.nextLink++;
    uint32_t* words = &storage_.words[size_t{added} * kRangeWords];
    std::memcpy(words, &range, sizeof range);
    if (observer_ != nullptr) observer_->write(added * kRangeWords, {words, kRangeWords});

    const uint32_t head = headWord(firstCell + cell, level, storage_.words[kTableBucketShift]);
    const uint32_t first = storage_.words[head];
    storage_.previous[added] = first == 0 ? added : std::exchange(storage_.previous[first], added);
    setWord(first == 0 ? head : nextWord(storage_.previous[added]), added);
  }
  liveLinks_ += cells;
}

void AddressTable::erase(Id id) noexcept {
  Entry& entry = entries_[id];
  const uint32_t level = levelOf(entry.range.size);
  for (uint32_t cell = 0; cell < 2 && entry.links[cell] != 0; ++cell) {
    const uint32_t removed = entry.links[cell];
    const uint32_t head =
        headWord((entry.range.start >> cellShift(level)) + cell, level, storage_.words[kTableBucketShift]);
    const uint32_t first = storage_.words[head];
    const uint32_t before = storage_.previous[removed];
    const uint32_t after = storage_.words[nextWord(removed)];
    setWord(removed == first ? head : nextWord(before), after);
    storage_.previous[after != 0 ? after : first] = before;
    --liveLinks_;
  }
  if (--rangesPerLevel_[level] == 0) setWord(kTableLevels, storage_.words[kTableLevels] & ~(1U << level));
  entry.range.size = 0;
  entry.range.next = std::exchange(firstFree_, id);
}

void AddressTable::setWord(uint32_t index, uint32_t value) {
  std::atomic_ref(storage_.words[index]).store(value, std::memory_order_release);
  if (observer_ != nullptr) observer_->write(index, {&value, 1});
}

void AddressTable::setObserver(TableObserver* observer) {
  observer_ = nullptr;
  if (observer != nullptr) observer->replace(storage_.words);
  observer_ = observer;
}

/// Makes room for at least as many new links as are live, which keeps insertion O(1) on average.
void AddressTable::rebuild() {
  const uint32_t capacity = std::bit_ceil(std::max(2 * liveLinks_, 4096U));
  const uint32_t firstLink = (kTableHeads + capacity) / kRangeWords;
  spare_.words.assign(size_t{firstLink + capacity} * kRangeWords, 0);
  spare_.previous.resize(firstLink + capacity);
  spare_.nextLink = firstLink;
  spare_.words[kTableBucketShift] = 32 - std::countr_zero(capacity);
  spare_.words[kTableLevels] = storage_.words.empty() ? 0 : storage_.words[kTableLevels];
  const auto fullest = std::ranges::max_element(rangesPerLevel_);
  if (*fullest >= kCrowd) spare_.words[kTableCrowdedLevel] = 1U << (fullest - rangesPerLevel_.begin());
  std::swap(storage_, spare_);

  TableObserver* const observer = std::exchange(observer_, nullptr);
  liveLinks_ = 0;
  for (Entry& entry : entries_) {
    if (entry.range.size != 0) link(entry);
  }
  published_.store(storage_.words.data());
  for (const ReaderCount& readers : readers_) {
    while (readers.value.load() != 0) std::this_thread::yield();
  }
  // A table that has stopped growing swaps between two arrays, and so stops allocating.
  if (spare_.words.size() != storage_.words.size()) spare_ = {};
  setObserver(observer);
}

}  // namespace clasp
