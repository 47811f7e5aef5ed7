// What debuggers and crash handlers ask of a layer.
#include <bit>

#include "support/environment.h"
#include "support/program.h"
#include "vk/vulkan_util.h"

namespace clasp::test {
namespace {

TEST(Tooling, ClaspIsListedBesideOtherTools) {
  const Program program(hostOnly());
  uint32_t count = 0;
  kit::check(vkGetPhysicalDeviceToolProperties(program.device.physical, &count, nullptr));
  ASSERT_EQ(count, 2);
  std::vector<VkPhysicalDeviceToolProperties> tools(count, {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES});
  EXPECT_EQ(vkGetPhysicalDeviceToolProperties(program.device.physical, &count, tools.data()), VK_SUCCESS);
  EXPECT_STREQ(tools[0].layer, kValidation);
  EXPECT_NE(tools[0].purposes & VK_TOOL_PURPOSE_VALIDATION_BIT, 0);
  EXPECT_STREQ(tools[1].layer, kKhronos);
  count = 0;
  EXPECT_EQ(vkGetPhysicalDeviceToolProperties(program.device.physical, &count, tools.data()), VK_INCOMPLETE);
  EXPECT_EQ(count, 0);
}

TEST(Tooling, FindingsHaveTheQueueLabelsOfTheirSubmit) {
  Program program;
  const VkQueue queue = program.device.queues[0];
  const auto label = [&](auto command, const char* text) {
    const VkDebugUtilsLabelEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, text};
    command(queue, &info);
  };
  const auto begin = KIT_COMMAND(program.device, vkQueueBeginDebugUtilsLabelEXT);
  const auto end = KIT_COMMAND(program.device, vkQueueEndDebugUtilsLabelEXT);
  const Operation& clusters = program.clusters();
  clusters.record<ClusterRecord>(0).clusterID = UINT32_MAX;
  EXPECT_SILENT(program.record(clusters));
  label(begin, "frame");
  label(KIT_COMMAND(program.device, vkQueueInsertDebugUtilsLabelEXT), "gone");
  label(begin, "streaming");
  kit::check(program.commands.submit());
  end(queue);
  end(queue);
  kit::check(vkQueueWaitIdle(queue));
  EXPECT_EQ(program.take().at(0).queueLabels, (std::vector<std::string>{"streaming", "frame"}));
  EXPECT_TRUE(program.resubmit().at(0).queueLabels.empty());
}

TEST(Tooling, FaultReportsReachBothTheLayerAndTheProgram) {
  for (const bool programAsksFirst : {false, true}) {
    Program program({.device = {.extensions = {kFaultReportsExtension}}});
    const Operation& clusters = program.execute(program.clusters());
    FaultReport report = {.flags = FaultReport::kHasMemoryAddress, .groupId = 7};
    report.faultAddressInfo = {VK_DEVICE_FAULT_ADDRESS_TYPE_WRITE_INVALID_EXT, clusters.scratch->address + 16, 1};
    program.script.faultReports = {report};
    const auto drain = [&] {
      const auto get =
          reinterpret_cast<GetFaultReports>(vkGetDeviceProcAddr(program.device.handle, "vkGetDeviceFaultReportsKHR"));
      return enumerate<FaultReport>(get, program.device.handle, uint64_t{0});
    };
    if (programAsksFirst) drain();
    program.script.waitResult = VK_ERROR_DEVICE_LOST;
    EXPECT_EQ(vkQueueWaitIdle(program.device.queues[0]), VK_ERROR_DEVICE_LOST);
    const Messages messages = program.take();
    EXPECT_SAYS(messages, "an invalid write at");
    EXPECT_SAYS(messages, "[scratch])");
    EXPECT_EQ(drain().size(), programAsksFirst ? 0 : 1);
    EXPECT_TRUE(drain().empty());
  }
}

}  // namespace
}  // namespace clasp::test
