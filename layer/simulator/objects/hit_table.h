// How a shader gets from what the driver says of a hit to what the program expects.
//
// An instance that the driver sees differently from the program has a slot here, and the slot's number in place of its
// custom index. The table is in pages that never move, so it can grow while shaders read it.
#pragma once

#include <mutex>
#include <optional>

#include "simulator/objects/simulated_device.h"

namespace clasp::simulator {

struct HitRecord {
  /// For each of the driver's geometries, its first triangle and the program's geometry index. Then for each triangle,
  /// its cluster's ID and its index in that cluster. All are 32-bit words.
  VkDeviceAddress entries;
  /// 0 for an ordinary BLAS.
  uint32_t geometries;
  uint32_t triangles;
  uint32_t customIndex;
  uint32_t instance;
  uint32_t inUse;
  uint32_t padding;
};

class HitTable : public Feature<HitTable, SimulatedDevice> {
 public:
  /// Far from the custom indices that programs favour, since a TLAS that is built unseen keeps its own.
  static constexpr uint32_t kFirstSlot = 0xA00000;
  static constexpr uint32_t kPageShift = 10;
  static constexpr uint32_t kPageSlots = 1U << kPageShift;
  static constexpr uint32_t kPages = 4095;
  static constexpr uint32_t kEntryBytes = 8;

  explicit HitTable(SimulatedDevice& host) : Feature(host) {}

  static bool looksLikeSlot(uint32_t customIndex) { return customIndex - kFirstSlot < kPages * kPageSlots; }

  /// The address of `kPages + 1` addresses of pages. The last page is blank, as is each that isn't yet needed.
  VkDeviceAddress rootAddress();
  /// Returns the custom index that leads to the record, or nothing if the table is full.
  std::optional<uint32_t> add(const HitRecord& record);
  void remove(uint32_t slot) noexcept;

 private:
  void makeRoot();
  GpuBlock blankPage();
  HitRecord& recordAt(uint32_t slot);

  std::mutex mutex_;
  GpuBlock root_;
  GpuBlock blank_;
  std::vector<GpuBlock> pages_;
  /// Has room for every slot, so that giving one back cannot fail.
  std::vector<uint32_t> free_;
};

}  // namespace clasp::simulator
