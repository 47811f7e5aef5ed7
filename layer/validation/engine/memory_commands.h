#pragma once

#include "validation/engine/validated_device.h"

namespace clasp::validation {

/// One region of a transfer.
struct TransferRegion {
  enum Effect : uint8_t {
    kRead,
    kFilled,
    /// With bytes that could be an object.
    kCopied
  };

  const char* command;
  VkBuffer buffer;
  VkDeviceSize offset;
  /// 0 if only its first byte is certain.
  VkDeviceSize size;
  Effect effect;
  bool isFirst;
};

/// One range that the build of a KHR acceleration structure uses.
struct StructureRange {
  enum Role : uint8_t { kDestination, kScratch, kSource, kInstances, kGeometry };

  const char* command;
  AddressRange range;
  Role role;
  bool isTopLevel;
  /// Of an array with gaps.
  uint64_t stride = 0;
  uint32_t elementBytes = 0;
};

/// Turns transfers and KHR builds into events as they are recorded.
class MemoryCommands : public Feature<MemoryCommands, ValidatedDevice> {
 public:
  explicit MemoryCommands(ValidatedDevice& host);

  Event<CommandBuffer&, const TransferRegion&> transfers;
  /// Each build begins with its destination.
  Event<CommandBuffer&, const StructureRange&> builds;

 private:
  void hookTransfers();
  void hookBuilds();
};

}  // namespace clasp::validation
