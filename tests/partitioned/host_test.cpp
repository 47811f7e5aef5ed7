// What the host decides of a partitioned query, build or descriptor.
#include "partitioned/fixture.h"

namespace clasp::test {
namespace {

using PartitionedInput = VkPartitionedAccelerationStructureInstancesInputNV;
using PartitionedInfo = VkBuildPartitionedAccelerationStructureInfoNV;

Choices partitionedHost() {
  return hostOnly({.clusterExtension = false, .extensions = {"VK_KHR_video_queue"}, .partitioned = true});
}

struct PartitionedHost : testing::Test {
  Messages query(VkDevice device, const PartitionedInput* asked, Sizes* answer) {
    KIT_COMMAND(program.device, vkGetPartitionedAccelerationStructuresBuildSizesNV)(device, asked, answer);
    return program.take();
  }
  Messages query() { return query(program.device.handle, &input, &sizes); }
  Messages build() {
    partitioned.record(commands);
    return program.take();
  }
  template <typename Field>
  Messages buildWith(Field& field, std::type_identity_t<Field> value) {
    const Change change(field, value);
    return build();
  }

  Program program{partitionedHost()};
  PartitionedBuild partitioned{program.device, {.slots = 64}};
  PartitionedInfo& info = partitioned.info;
  PartitionedInput& input = info.input;
  Sizes sizes = partitioned.sizes;
  const kit::Commands& commands = program.commands;
  kit::Buffer roomy{program.device, 4 * partitioned.room, kit::kAnyUse};
  kit::Buffer useless{program.device, roomy.size, kit::kTransfer};
  VkDeviceAddress roomyEnd = roomy.address + roomy.size;
};

TEST_F(PartitionedHost, QueryParameters) {
  VkDevice device = program.device.handle;
  EXPECT_SILENT(query());
  EXPECT_ONLY(query(VK_NULL_HANDLE, &input, &sizes), "SizesNV-device-parameter");
  EXPECT_ONLY(query(device, nullptr, &sizes), "pInfo-parameter");
  EXPECT_ONLY(query(device, &input, nullptr), "pSizeInfo-parameter");
  sizes.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO;
  EXPECT_ONLY(query(), "pSizeInfo-parameter");
}

TEST_F(PartitionedHost, InputIsJudgedByBothCommands) {
  commands.begin();
  const auto expectBoth = [&](const char* id) {
    EXPECT_ONLY(query(), id);
    EXPECT_ONLY(build(), id);
  };
  const auto expectWith = [&]<typename Field>(Field& field, std::type_identity_t<Field> value, const char* id) {
    const Change change(field, value);
    expectBoth(id);
  };
  VkBaseOutStructure stranger = {};
  VkPartitionedAccelerationStructureFlagsNV again = partitioned.flags;
  expectWith(input.sType, VK_STRUCTURE_TYPE_APPLICATION_INFO, "InputNV-sType-sType");
  expectWith(partitioned.flags.pNext, &stranger, "InputNV-pNext-pNext");
  expectWith(partitioned.flags.pNext, &again, "InputNV-sType-unique");
  expectWith(input.flags, 1U << 30, "InputNV-flags-parameter");
  expectWith(input.flags, VK_BUILD_ACCELERATION_STRUCTURE_MOTION_BIT_NV, "InputNV-flags-parameter");
  expectWith(input.flags,
             VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR |
                 VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR,
             "flags-conflict");
  expectWith(input.partitionCount, UINT32_MAX, "10535");
  EXPECT_SILENT(buildWith(input.pNext, nullptr));
  EXPECT_SILENT(buildWith(input.flags, VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR));
  input.partitionCount = (1U << 24) - 1 - input.maxInstanceInGlobalPartitionCount;
  EXPECT_SILENT(query());
  ++input.partitionCount;
  EXPECT_ONLY(query(), "10535");
}

TEST(PartitionedFeature, MustBeEnabled) {
  Program program(hostOnly({.extensions = {VK_NV_PARTITIONED_ACCELERATION_STRUCTURE_EXTENSION_NAME}}));
  program.inbox.asksToSkip = true;
  const PartitionedInfo info = {.sType = VK_STRUCTURE_TYPE_BUILD_PARTITIONED_ACCELERATION_STRUCTURE_INFO_NV,
                                .input = {VK_STRUCTURE_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_INSTANCES_INPUT_NV}};
  Sizes sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  KIT_COMMAND(program.device, vkGetPartitionedAccelerationStructuresBuildSizesNV)
  (program.device.handle, &info.input, &sizes);
  EXPECT_ONLY(program.take(), "10534");
  program.commands.begin();
  KIT_COMMAND(program.device, vkCmdBuildPartitionedAccelerationStructuresNV)(program.commands.handle, nullptr);
  EXPECT_ONLY(program.take(), "10536", "pBuildInfo-parameter");
}

TEST_F(PartitionedHost, CommandBufferState) {
  EXPECT_ONLY(build(), "commandBuffer-recording");
  KIT_COMMAND(program.device, vkCmdBuildPartitionedAccelerationStructuresNV)(VK_NULL_HANDLE, &info);
  EXPECT_ONLY(program.take(), "commandBuffer-parameter");
  const kit::Commands transfers(program.device, VK_COMMAND_BUFFER_LEVEL_PRIMARY, Script::kTransferFamily);
  transfers.begin();
  partitioned.record(transfers);
  EXPECT_ONLY(program.take(), "commandBuffer-cmdpool");

  commands.begin();
  KIT_COMMAND(program.device, vkCmdBeginVideoCodingKHR)(commands.handle, nullptr);
  EXPECT_ONLY(build(), "videocoding");
  KIT_COMMAND(program.device, vkCmdEndVideoCodingKHR)(commands.handle, nullptr);
  EXPECT_SILENT(build());
  const VkRenderingInfo rendering = {
      VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, VK_RENDERING_SUSPENDING_BIT, {{}, {1, 1}}, 1};
  vkCmdBeginRendering(commands.handle, &rendering);
  EXPECT_ONLY(build(), "renderpass");
  vkCmdEndRendering(commands.handle);
  EXPECT_ONLY(build(), "suspended");
}

TEST_F(PartitionedHost, Header) {
  commands.begin();
  VkBaseOutStructure stranger = {};
  EXPECT_ONLY(buildWith(info.sType, VK_STRUCTURE_TYPE_APPLICATION_INFO), "InfoNV-sType-sType");
  EXPECT_ONLY(buildWith(info.pNext, &stranger), "InfoNV-pNext-pNext");
}

TEST_F(PartitionedHost, CountsMayBeBelowTheQueriedOnes) {
  commands.begin();
  info.scratchData = roomy.address;
  for (const auto& [count, id] : {std::pair{&input.instanceCount, "10537"},
                                  {&input.maxInstancePerPartitionCount, "10538"},
                                  {&input.partitionCount, "10539"},
                                  {&input.maxInstanceInGlobalPartitionCount, "10540"}}) {
    EXPECT_SILENT(buildWith(*count, *count - 1));
    EXPECT_ONLY(buildWith(*count, *count + 1), id);
  }
}

TEST_F(PartitionedHost, AddressesMustBeInBuffersWithTheirUsage) {
  commands.begin();
  for (const auto& [address, invalid, usage] :
       {std::tuple{&info.srcAccelerationStructureData, "srcAccelerationStructureData-parameter", "10552"},
        {&info.dstAccelerationStructureData, "dstAccelerationStructureData-parameter", "10552"},
        {&info.scratchData, "10558", "10550"},
        {&info.srcInfos, "srcInfos-parameter", "10551"},
        {&info.srcInfosCount, "srcInfosCount-parameter", "10551"}}) {
    EXPECT_SILENT(buildWith(*address, roomy.address));
    EXPECT_ONLY(buildWith(*address, kNowhere), invalid);
    EXPECT_ONLY(buildWith(*address, useless.address), usage);
    if (address != &info.srcAccelerationStructureData) {
      EXPECT_ONLY(buildWith(*address, 0), invalid);
    }
  }
}

TEST_F(PartitionedHost, Alignments) {
  commands.begin();
  for (const auto& [address, alignment, id] : {std::tuple{&info.srcAccelerationStructureData, 256U, "10544"},
                                               {&info.dstAccelerationStructureData, 256U, "10545"},
                                               {&info.scratchData, 256U, "10542"},
                                               {&info.srcInfos, 8U, "args-misaligned"},
                                               {&info.srcInfosCount, 4U, "10563"}}) {
    EXPECT_SILENT(buildWith(*address, roomy.address + alignment));
    EXPECT_ONLY(buildWith(*address, roomy.address + alignment / 2), id);
  }
}

TEST_F(PartitionedHost, RoomIsMeasuredToTheEndOfTheBuffer) {
  commands.begin();
  const VkDeviceSize scratchRoom = (sizes.buildScratchSize + 255) / 256 * 256;
  EXPECT_SILENT(buildWith(info.scratchData, roomyEnd - scratchRoom));
  EXPECT_ONLY(buildWith(info.scratchData, roomyEnd - scratchRoom + 256), "10541");
  EXPECT_SILENT(buildWith(info.dstAccelerationStructureData, roomyEnd - partitioned.room));
  EXPECT_ONLY(buildWith(info.dstAccelerationStructureData, roomyEnd - partitioned.room + 256), "10543");
}

TEST_F(PartitionedHost, RangesMayShareABufferButNotOverlap) {
  commands.begin();
  const VkDeviceAddress second = roomy.address + partitioned.room;
  info.dstAccelerationStructureData = roomy.address;
  info.scratchData = second;
  EXPECT_SILENT(build());
  EXPECT_ONLY(buildWith(info.scratchData, second - 256), "10548");
  EXPECT_SILENT(buildWith(info.srcAccelerationStructureData, roomy.address));
  EXPECT_ONLY(buildWith(info.srcAccelerationStructureData, second - 256), "10549");
  EXPECT_ONLY(buildWith(info.srcAccelerationStructureData, second), "10547");
}

struct PartitionedDescriptors : PartitionedHost {
  /// Every write is skipped, or is dropped by the simulator, so it needs no set.
  Messages write(const VkDeviceAddress* addresses, uint32_t count = 1, uint32_t descriptors = 1) {
    const VkWriteDescriptorSetPartitionedAccelerationStructureNV chained = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_PARTITIONED_ACCELERATION_STRUCTURE_NV, nullptr, count, addresses};
    const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, &chained, {}, 0, 0, descriptors, kType};
    vkUpdateDescriptorSets(program.device.handle, 1, &write, 0, nullptr);
    return program.take();
  }

  Messages writeToHeap(const VkDeviceAddressRangeEXT* range) {
    const VkResourceDescriptorInfoEXT resource = {
        VK_STRUCTURE_TYPE_RESOURCE_DESCRIPTOR_INFO_EXT, nullptr, kType, {.pAddressRange = range}};
    KIT_COMMAND(program.device, vkWriteResourceDescriptorsEXT)(program.device.handle, 1, &resource, nullptr);
    return program.take();
  }
  Messages writeToHeap(VkDeviceAddress address, VkDeviceSize size) {
    const VkDeviceAddressRangeEXT range = {address, size};
    return writeToHeap(&range);
  }

  static constexpr VkDescriptorType kType = VK_DESCRIPTOR_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_NV;
};

// The tracing tests write valid ones, before the first build.
TEST_F(PartitionedDescriptors, InASet) {
  program.inbox.asksToSkip = true;
  EXPECT_ONLY(write(&roomy.address, 0), "arraylength");
  EXPECT_ONLY(write(&roomy.address, 1, 2), "10511");
  EXPECT_ONLY(write(nullptr), "pAccelerationStructures-parameter");
  for (const VkDeviceAddress address : {VkDeviceAddress{0}, kNowhere, useless.address, roomy.address + 128}) {
    EXPECT_ONLY(write(&address), "10512");
  }
}

TEST_F(PartitionedDescriptors, InAHeap) {
  EXPECT_SILENT(writeToHeap(roomy.address, roomy.size));
  EXPECT_SILENT(writeToHeap(roomy.address + 256, 0));
  EXPECT_ONLY(writeToHeap(nullptr), "11213");
  EXPECT_ONLY(writeToHeap(roomy.address + 128, 256), "11454");
  EXPECT_ONLY(writeToHeap(useless.address, 256), "11483");
  EXPECT_ONLY(writeToHeap(roomy.address + 256, roomy.size), "11484");
}

/// A skipped write needs no set and no layout.
struct SkippedWrite : kit::Pinned {
  std::array<VkDeviceAddress, 2> addresses = {0, kNowhere};
  VkWriteDescriptorSetPartitionedAccelerationStructureNV chained = {
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_PARTITIONED_ACCELERATION_STRUCTURE_NV, nullptr, 2, addresses.data()};
  VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, &chained, {}, 0, 0, 2,
                                PartitionedDescriptors::kType};
};

TEST(PartitionedNullDescriptors, NeedOnlyTheirFeature) {
  VkPhysicalDeviceRobustness2FeaturesEXT feature = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, .nullDescriptor = VK_TRUE};
  Program program(
      hostOnly({.extensions = {VK_EXT_ROBUSTNESS_2_EXTENSION_NAME}, .features = &feature, .partitioned = true}));
  const VkResourceDescriptorInfoEXT resource = {VK_STRUCTURE_TYPE_RESOURCE_DESCRIPTOR_INFO_EXT, nullptr,
                                                PartitionedDescriptors::kType};
  KIT_COMMAND(program.device, vkWriteResourceDescriptorsEXT)(program.device.handle, 1, &resource, nullptr);
  EXPECT_SILENT(program.take());

  const SkippedWrite skipped;
  program.inbox.asksToSkip = true;
  vkUpdateDescriptorSets(program.device.handle, 1, &skipped.write, 0, nullptr);
  const Messages messages = program.take();
  EXPECT_ONLY(messages, "10512");
  EXPECT_SAYS(messages, "pAccelerationStructures[1]");
}

TEST(PartitionedPushedDescriptors, AreJudgedAsInASet) {
  Program program(hostOnly({.extensions = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME}, .partitioned = true}));
  const SkippedWrite skipped;
  program.inbox.asksToSkip = true;
  program.commands.begin();
  KIT_COMMAND(program.device, vkCmdPushDescriptorSetKHR)(program.commands.handle, VK_PIPELINE_BIND_POINT_COMPUTE,
                                                         VK_NULL_HANDLE, 0, 1, &skipped.write);
  EXPECT_ONLY(program.take(), "10512", "10512");
}

}  // namespace
}  // namespace clasp::test
