#pragma once

#include <vulkan/vulkan_core.h>

#include <array>

#include "track/commands/command_buffer.h"
#include "validation/features/cluster/operation.h"

namespace clasp::validation {

/// The driver's sizes for the inputs that a command buffer used most recently. Programs repeat them every frame.
class SizeCache final : public CommandBufferPart {
 public:
  explicit SizeCache(const CommandBuffer& /*buffer*/) {}
  void reset() noexcept override {}

  /// Fills in the operation's sizes, calling `ask` if they are not known.
  template <typename Ask>
  void resolve(Operation& operation, uint32_t buildFlags, Ask ask) {
    const Key key = keyOf(operation, buildFlags);
    Entry* entry = find(key);
    if (entry == nullptr) {
      VkAccelerationStructureBuildSizesInfoKHR sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
      ask(&sizes);
      // NVIDIA's driver returns a move's scratch size as that of an update.
      const bool asUpdate = operation.op == kOpMove && sizes.updateScratchSize > sizes.buildScratchSize;
      entry = &entries_[stored_++ % entries_.size()];
      *entry = {key, sizes.accelerationStructureSize, asUpdate ? sizes.updateScratchSize : sizes.buildScratchSize,
                kSizesKnown | (asUpdate ? kMoveScratchInUpdateSize : 0)};
    }
    operation.resultBytes = entry->resultBytes;
    operation.scratchBytes = entry->scratchBytes;
    operation.traits |= entry->traits;
  }

 private:
  using Key = std::array<uint64_t, 7>;

  struct Entry {
    Key key;
    uint64_t resultBytes;
    uint64_t scratchBytes;
    uint32_t traits;
  };

  /// Every member of the input structures. Its first word is never 0, as an unused entry's is.
  static Key keyOf(const Operation& input, uint32_t buildFlags) {
    const auto pair = [](uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; };
    return {pair(input.maxCount, input.traits << 16 | input.kind << 12 | input.mode << 8 | input.op << 1 | 1),
            pair(input.maxPrimitives, input.maxTotalPrimitives),
            pair(input.maxVertices, input.maxTotalVertices),
            pair(input.maxGeometryIndex, input.maxGeometries),
            pair(input.minTruncatedBits, input.vertexFormat),
            input.maxMovedBytes,
            buildFlags};
  }

  Entry* find(const Key& key) {
    for (Entry& entry : entries_) {
      if (entry.key[0] == key[0] && entry.key == key) return &entry;
    }
    return nullptr;
  }

  std::array<Entry, 8> entries_{};
  size_t stored_ = 0;
};

}  // namespace clasp::validation
