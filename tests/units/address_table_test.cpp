// The address table and the tracker above it, against plain lists.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "track/addresses/buffer_tracker.h"

namespace clasp {
namespace {

TEST(AddressTable, AgreesWithALinearSearch) {
  std::mt19937_64 random(1);
  const auto ofAnyMagnitude = [&] { return random() >> (24 + random() % 40); };
  AddressTable table;
  std::map<AddressTable::Id, Range> ranges;
  for (int step = 0; step < 6000; ++step) {
    // Halfway, one level gets so many ranges elsewhere that searches start there.
    for (uint64_t i = 0; step == 3000 && i < 10'000; ++i) table.insert((i + 1) << 12, 2048, kRangeBuffer, 0, 0);
    const bool grows = step % 2000 < 1200;
    if (!ranges.empty() && random() % 4 < (grows ? 1U : 3U)) {
      table.erase(ranges.extract(std::next(ranges.begin(), static_cast<int>(random() % ranges.size()))).key());
    } else {
      const uint32_t usage = static_cast<uint32_t>(random()) & (kUsageStorage | kUsageBuildInput);
      const Range range = {0x7F00'0000'0000 + ofAnyMagnitude(), 1 + ofAnyMagnitude() / 64, kRangeBuffer | usage};
      ranges[table.insert(range.start, range.size, range.flags, 0, 0)] = range;
    }
    if (ranges.empty()) continue;
    const Range near = std::next(ranges.begin(), static_cast<int>(random() % ranges.size()))->second;
    for (const uint64_t address : {near.start - 1, near.start, near.start + near.size - 1, near.start + near.size}) {
      const uint64_t bytes = ofAnyMagnitude();
      std::pair<uint32_t, uint64_t> best = {kFitNone, 0};
      for (const auto& [id, range] : ranges) {
        if (address < range.start || address >= range.start + range.size) continue;
        const uint64_t room = range.start + range.size - address;
        const bool usable = (range.flags & kUsageStorage) != 0;
        best = std::max(best, {!usable ? kFitWrongUsage : room < bytes ? kFitTooShort : kFitGood, room});
      }
      const RangeMatch match =
          AddressTable::Reader(table).findRange(address, bytes, kRangeBuffer, kUsageStorage, kAnyTime);
      ASSERT_EQ(lacksUsage(match, kUsageStorage), best.first == kFitWrongUsage) << "step " << step;
      if (best.first == kFitWrongUsage) best.first = best.second < bytes ? kFitTooShort : kFitGood;
      ASSERT_EQ(match.fit, best.first) << "step " << step;
      ASSERT_TRUE(match.fit == kFitGood ? match.room >= bytes : match.room == best.second) << "step " << step;
    }
  }
}

TEST(BufferTracker, SparseResidencyAgreesWithAPageList) {
  constexpr uint64_t kPage = 1 << 16;
  constexpr uint64_t kPages = 64;
  constexpr VkDeviceAddress kStart = uint64_t{1} << 40;
  std::mt19937_64 random(2);
  BufferTracker tracker;
  const auto buffer = std::bit_cast<VkBuffer>(uint64_t{1});
  tracker.create(buffer, kPages * kPage, 0, kStart);
  std::array<VkDeviceMemory, kPages> pages{};
  for (int step = 0; step < 2000; ++step) {
    const auto memory = std::bit_cast<VkDeviceMemory>(uint64_t{random() % 6});
    if (random() % 10 == 0 && memory != VK_NULL_HANDLE) {
      tracker.freeMemory(memory);
      std::ranges::replace(pages, memory, VK_NULL_HANDLE);
    } else {
      const uint64_t first = random() % kPages;
      const uint64_t count = 1 + random() % (kPages - first);
      const VkSparseMemoryBind bind = {first * kPage, count * kPage, memory};
      const VkSparseBufferMemoryBindInfo binds = {buffer, 1, &bind};
      const VkBindSparseInfo batch = {.bufferBindCount = 1, .pBufferBinds = &binds};
      tracker.bindSparse({&batch, 1}, 1);
      std::fill_n(pages.begin() + first, count, memory);
    }
    for (uint64_t page = 0; page < kPages; ++page) {
      const RangeMatch match =
          AddressTable::Reader(tracker.table()).findRange(kStart + page * kPage, kPage, kRangeResident, 0, kAnyTime);
      ASSERT_EQ(match.fit, pages[page] != VK_NULL_HANDLE ? kFitGood : kFitNone) << "step " << step;
    }
  }
}

}  // namespace
}  // namespace clasp
