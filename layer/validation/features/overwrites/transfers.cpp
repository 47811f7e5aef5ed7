// Transfers into memory that can hold objects.
#include "track/commands/noting.h"
#include "validation/features/overwrites/overwrites.h"

namespace clasp::validation {
namespace {

/// The writes of one command. Most have none that matter, and then nothing is kept.
class Transfer {
 public:
  Transfer(const CommandBuffer& buffer, const char* name, VkBuffer target, uint32_t cause)
      : buffer_(buffer), name_(name), target_(target), cause_(cause) {}

  /// Returns whether objects may be there.
  bool write(VkDeviceSize offset, VkDeviceSize size) {
    const auto [address, bytes] = buffer_.device.buffers.whereObjectsMayBe(target_, offset, size);
    if (bytes == 0) return false;
    if (number_ == 0) number_ = Overwrites::of(buffer_.device).number(buffer_, name_);
    Overwrites::add(buffer_, {.address = address, .bytes = bytes, .number = number_, .cause = cause_});
    return true;
  }

  /// For a write of which only the first byte is certain.
  void writeFrom(VkDeviceSize offset) {
    if (write(offset, 1)) ValidatedDevice::of(buffer_).noteGap(kGapTransfer, name_);
  }

 private:
  const CommandBuffer& buffer_;
  const char* name_;
  VkBuffer target_;
  uint32_t cause_;
  uint32_t number_ = 0;
};

template <typename Region>
void noteCopies(Transfer transfer, const Region* regions, uint32_t count) {
  for (const Region& region : std::span(regions, count)) {
    if constexpr (requires { region.dstOffset; }) {
      transfer.write(region.dstOffset, region.size);
    } else {
      transfer.writeFrom(region.bufferOffset);
    }
  }
}

constexpr auto kFill = [](CommandBuffer& buffer, VkBuffer target, VkDeviceSize offset, VkDeviceSize size,
                          uint32_t /*value*/) {
  Transfer(buffer, "vkCmdFillBuffer", target, kByWrite).write(offset, size);
};

constexpr auto kUpdate = [](CommandBuffer& buffer, VkBuffer target, VkDeviceSize offset, VkDeviceSize size,
                            const void* /*data*/) {
  Transfer(buffer, "vkCmdUpdateBuffer", target, kByCopy).write(offset, size);
};

constexpr auto kCopyBuffer = [](CommandBuffer& buffer, VkBuffer /*source*/, VkBuffer target, uint32_t count,
                                const VkBufferCopy* regions) {
  noteCopies({buffer, "vkCmdCopyBuffer", target, kByCopy}, regions, count);
};

constexpr auto kCopyBuffer2 = [](CommandBuffer& buffer, const VkCopyBufferInfo2* info) {
  noteCopies({buffer, "vkCmdCopyBuffer2", info->dstBuffer, kByCopy}, info->pRegions, info->regionCount);
};

constexpr auto kCopyImage = [](CommandBuffer& buffer, VkImage /*source*/, VkImageLayout /*layout*/, VkBuffer target,
                               uint32_t count, const VkBufferImageCopy* regions) {
  noteCopies({buffer, "vkCmdCopyImageToBuffer", target, kByWrite}, regions, count);
};

constexpr auto kCopyImage2 = [](CommandBuffer& buffer, const VkCopyImageToBufferInfo2* info) {
  noteCopies({buffer, "vkCmdCopyImageToBuffer2", info->dstBuffer, kByWrite}, info->pRegions, info->regionCount);
};

constexpr auto kCopyResults = [](CommandBuffer& buffer, VkQueryPool /*pool*/, uint32_t /*first*/, uint32_t count,
                                 VkBuffer target, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags) {
  Transfer transfer(buffer, "vkCmdCopyQueryPoolResults", target, kByWrite);
  for (uint32_t i = 0; i < count; ++i)
    transfer.write(offset + i * stride, (flags & VK_QUERY_RESULT_64_BIT) != 0 ? 8 : 4);
};

}  // namespace

void Overwrites::hookTransfers() {
  intercept({
      CLASP_NOTE(CmdFillBuffer, kFill),
      CLASP_NOTE(CmdUpdateBuffer, kUpdate),
      CLASP_NOTE(CmdCopyBuffer, kCopyBuffer),
      CLASP_NOTE(CmdCopyBuffer2, kCopyBuffer2),
      CLASP_NOTE(CmdCopyImageToBuffer, kCopyImage),
      CLASP_NOTE(CmdCopyImageToBuffer2, kCopyImage2),
      CLASP_NOTE(CmdCopyQueryPoolResults, kCopyResults),
  });
}

}  // namespace clasp::validation
