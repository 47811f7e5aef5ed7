// The command buffer and the commands structure of vkCmdBuildClusterAccelerationStructureIndirectNV.
#include "support/program.h"

namespace clasp::test {
namespace {

constexpr VkRenderingInfo kRendering = {
    .sType = VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = {{}, {1, 1}}, .layerCount = 1};

/// Device checks stay on, since they must not add dispatches where a build is not allowed either.
struct CommandRules : testing::Test {
  Messages build(const kit::Commands& into) {
    into.build(operation.info);
    return program.take();
  }
  Messages build() { return build(commands); }

  void render(VkRenderingFlags flags) const {
    VkRenderingInfo info = kRendering;
    info.flags = flags;
    vkCmdBeginRendering(commands.handle, &info);
    vkCmdEndRendering(commands.handle);
  }

  Program program{{.simulator = {{"execute_builds", "false"}}, .device = {.extensions = {"VK_KHR_video_queue"}}}};
  Operation& operation = program.clusters(kComputeSizes);
  const kit::Commands& commands = program.commands;
  VkDevice device = program.device.handle;
};

TEST_F(CommandRules, MustBeRecording) {
  EXPECT_ONLY(build(), "commandBuffer-recording");
  commands.begin();
  EXPECT_SILENT(build());
  commands.end();
  EXPECT_ONLY(build(), "commandBuffer-recording");
  commands.begin();
  vkResetCommandBuffer(commands.handle, 0);
  EXPECT_ONLY(build(), "commandBuffer-recording");
  commands.begin();
  vkResetCommandPool(device, commands.pool, VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT);
  EXPECT_ONLY(build(), "commandBuffer-recording");
}

TEST_F(CommandRules, QueueFamilyMustCompute) {
  const kit::Commands transfers(program.device, VK_COMMAND_BUFFER_LEVEL_PRIMARY, Script::kTransferFamily);
  transfers.begin();
  EXPECT_ONLY(build(transfers), "commandBuffer-cmdpool");
  EXPECT_EQ(program.script.dispatches, 0);
}

TEST_F(CommandRules, OutsideDynamicRendering) {
  commands.begin();
  vkCmdBeginRendering(commands.handle, &kRendering);
  EXPECT_ONLY(build(), "IndirectNV-renderpass");
  vkCmdEndRendering(commands.handle);
  EXPECT_SILENT(build());
}

TEST_F(CommandRules, OutsideRenderPasses) {
  const VkSubpassDescription subpass = {};
  const VkRenderPassCreateInfo passInfo = {
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .subpassCount = 1, .pSubpasses = &subpass};
  VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderArea = {{}, {1, 1}}};
  kit::check(vkCreateRenderPass(device, &passInfo, nullptr, &begin.renderPass));
  const VkFramebufferCreateInfo target = {
      VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, begin.renderPass, 0, nullptr, 1, 1, 1};
  kit::check(vkCreateFramebuffer(device, &target, nullptr, &begin.framebuffer));

  commands.begin();
  vkCmdBeginRenderPass(commands.handle, &begin, VK_SUBPASS_CONTENTS_INLINE);
  EXPECT_ONLY(build(), "IndirectNV-renderpass");
  vkCmdEndRenderPass(commands.handle);
  EXPECT_SILENT(build());
  const VkSubpassBeginInfo first = {VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO};
  const VkSubpassEndInfo last = {VK_STRUCTURE_TYPE_SUBPASS_END_INFO};
  vkCmdBeginRenderPass2(commands.handle, &begin, &first);
  EXPECT_ONLY(build(), "IndirectNV-renderpass");
  vkCmdEndRenderPass2(commands.handle, &last);
  EXPECT_SILENT(build());
  commands.end();
  vkDestroyFramebuffer(device, begin.framebuffer, nullptr);
  vkDestroyRenderPass(device, begin.renderPass, nullptr);
}

TEST_F(CommandRules, OnlyASecondaryInheritsARenderPass) {
  const VkCommandBufferInheritanceRenderingInfo inherited = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const kit::Commands secondary(program.device, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  secondary.begin(VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inherited);
  EXPECT_ONLY(build(secondary), "IndirectNV-renderpass");
  commands.begin(VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inherited);
  EXPECT_SILENT(build());
}

TEST_F(CommandRules, NotWhileRenderingIsSuspended) {
  commands.begin();
  render(VK_RENDERING_SUSPENDING_BIT);
  EXPECT_ONLY(build(), "IndirectNV-suspended");
  render(VK_RENDERING_RESUMING_BIT);
  EXPECT_SILENT(build());
}

TEST_F(CommandRules, OutsideVideoCoding) {
  commands.begin();
  KIT_COMMAND(program.device, vkCmdBeginVideoCodingKHR)(commands.handle, nullptr);
  EXPECT_ONLY(build(), "IndirectNV-videocoding");
  KIT_COMMAND(program.device, vkCmdEndVideoCodingKHR)(commands.handle, nullptr);
  EXPECT_SILENT(build());
}

TEST_F(CommandRules, ParametersMustBeValid) {
  const auto record = KIT_COMMAND(program.device, vkCmdBuildClusterAccelerationStructureIndirectNV);
  const VkCommandBuffer freed = kit::Commands(program.device).handle;
  for (const VkCommandBuffer dead : {VkCommandBuffer{}, std::bit_cast<VkCommandBuffer>(kNowhere), freed}) {
    record(dead, &operation.info);
    EXPECT_ONLY(program.take(), "IndirectNV-commandBuffer-parameter");
  }
  commands.begin();
  for (const uintptr_t pointer : {uintptr_t{0}, kNowhere}) {
    record(commands.handle, std::bit_cast<const CommandsInfo*>(pointer));
    EXPECT_ONLY(program.take(), "pCommandInfos-parameter");
  }
  EXPECT_EQ(program.script.builds, 0);
}

TEST_F(CommandRules, CommandsHeader) {
  VkBaseOutStructure link = {};
  operation.info.pNext = &link;
  EXPECT_ONLY(program.record(operation), "CommandsInfoNV-pNext-pNext");
  operation.info.pNext = nullptr;
  operation.info.sType = {};
  EXPECT_ONLY(program.record(operation), "CommandsInfoNV-sType-sType");
}

TEST_F(CommandRules, ResolutionFlags) {
  operation.makeIndirect(kCount);
  EXPECT_SILENT(program.record(operation));
  operation.info.addressResolutionFlags |= 1U << (kCount + 1);
  EXPECT_ONLY(program.record(operation), "addressResolutionFlags-parameter");
}

TEST_F(CommandRules, InputThatFailedItsChecksNeverReachesTheDriversQuery) {
  const int queries = program.script.queries;
  operation.triangles.maxClusterTriangleCount = 257;
  EXPECT_ONLY(program.record(operation), "10440");
  EXPECT_EQ(program.script.queries, queries);
}

TEST_F(CommandRules, CountShouldHaveBeenQueried) {
  const kit::Buffer roomy(program.device, 4096, kit::kStorage);
  operation.info.scratchData = roomy.address;
  EXPECT_SILENT(program.record(operation));
  ++operation.info.input.maxAccelerationStructureCount;
  const Messages messages = program.record(operation);
  EXPECT_ONLY(messages, "10445");
  EXPECT_FALSE(messages.at(0).isError());
  EXPECT_SILENT(program.query(operation));
  EXPECT_SILENT(program.record(operation));
}

}  // namespace
}  // namespace clasp::test
