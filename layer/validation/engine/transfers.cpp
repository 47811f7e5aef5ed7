// The regions of transfer commands.
#include "track/commands/noting.h"
#include "validation/engine/memory_commands.h"

namespace clasp::validation {
namespace {

using enum TransferRegion::Effect;

class Transfer {
 public:
  Transfer(CommandBuffer& buffer, const char* name) : buffer_(buffer), name_(name) {}

  void add(TransferRegion::Effect effect, VkBuffer target, VkDeviceSize offset, VkDeviceSize size) {
    MemoryCommands::of(buffer_.device)
        .transfers(buffer_, {name_, target, offset, size, effect, std::exchange(first_, false)});
  }

  template <typename Region>
  void addCopies(VkBuffer source, VkBuffer target, const Region* regions, uint32_t count) {
    for (const Region& region : std::span(regions, count)) {
      add(kCopied, target, region.dstOffset, region.size);
      add(kRead, source, region.srcOffset, region.size);
    }
  }

  /// Their extent depends on the image's format.
  template <typename Region>
  void addImageCopies(TransferRegion::Effect effect, VkBuffer target, const Region* regions, uint32_t count) {
    for (const Region& region : std::span(regions, count)) add(effect, target, region.bufferOffset, 0);
  }

 private:
  CommandBuffer& buffer_;
  const char* name_;
  bool first_ = true;
};

constexpr auto kFill = [](CommandBuffer& buffer, VkBuffer target, VkDeviceSize offset, VkDeviceSize size,
                          uint32_t /*value*/) {
  Transfer(buffer, "vkCmdFillBuffer").add(kFilled, target, offset, size);
};

constexpr auto kUpdate = [](CommandBuffer& buffer, VkBuffer target, VkDeviceSize offset, VkDeviceSize size,
                            const void* /*data*/) {
  Transfer(buffer, "vkCmdUpdateBuffer").add(kCopied, target, offset, size);
};

constexpr auto kCopyBuffer = [](CommandBuffer& buffer, VkBuffer source, VkBuffer target, uint32_t count,
                                const VkBufferCopy* regions) {
  Transfer(buffer, "vkCmdCopyBuffer").addCopies(source, target, regions, count);
};

constexpr auto kCopyBuffer2 = [](CommandBuffer& buffer, const VkCopyBufferInfo2* info) {
  Transfer(buffer, "vkCmdCopyBuffer2").addCopies(info->srcBuffer, info->dstBuffer, info->pRegions, info->regionCount);
};

constexpr auto kCopyImage = [](CommandBuffer& buffer, VkImage /*source*/, VkImageLayout /*layout*/, VkBuffer target,
                               uint32_t count, const VkBufferImageCopy* regions) {
  Transfer(buffer, "vkCmdCopyImageToBuffer").addImageCopies(kFilled, target, regions, count);
};

constexpr auto kCopyImage2 = [](CommandBuffer& buffer, const VkCopyImageToBufferInfo2* info) {
  Transfer(buffer, "vkCmdCopyImageToBuffer2")
      .addImageCopies(kFilled, info->dstBuffer, info->pRegions, info->regionCount);
};

constexpr auto kCopyResults = [](CommandBuffer& buffer, VkQueryPool /*pool*/, uint32_t /*first*/, uint32_t count,
                                 VkBuffer target, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags) {
  Transfer transfer(buffer, "vkCmdCopyQueryPoolResults");
  for (uint32_t i = 0; i < count; ++i) {
    transfer.add(kFilled, target, offset + i * stride, (flags & VK_QUERY_RESULT_64_BIT) != 0 ? 8 : 4);
  }
};

}  // namespace

MemoryCommands::MemoryCommands(ValidatedDevice& host) : Feature(host) {
  hookTransfers();
  hookBuilds();
}

void MemoryCommands::hookTransfers() {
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
