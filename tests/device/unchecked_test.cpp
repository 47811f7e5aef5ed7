// What cannot be checked is said once, and the build still reaches the driver.
#include "support/program.h"
#include "support/semaphores.h"

namespace clasp::test {
namespace {

void expectUnchecked(const Messages& messages, const char* reason) {
  EXPECT_ONLY(messages, "CLASP-checks-incomplete");
  EXPECT_SAYS(messages, reason);
}

TEST(Unchecked, BeyondTheMemoryBudget) {
  Program program({.settings = {{"device_memory_budget", "8"}}, .layers = kWithoutKhronos});
  Operation& large = program.clusters(kImplicit, {400'000, 1, 3});
  large.info.dstAddressesArray = large.info.dstSizesArray = {};
  const Operation& small = program.clusters(kComputeSizes);
  const int64_t programsOwn = program.script.deviceBytes;
  EXPECT_SAYS(program.run(large), "device_memory_budget");
  EXPECT_SILENT(program.run(large));
  EXPECT_EQ(program.script.builds, 2);
  EXPECT_LE(program.script.deviceBytes - programsOwn, 8 << 20);

  small.record<ClusterRecord>(0).indexType = 0;
  EXPECT_ONLY(program.run(small), "10491");
}

TEST(Unchecked, OnADeviceThatCannotRunTheShaders) {
  Program program({.script = [](Script& script) { script.lacksInt64 = true; }});
  Operation& operation = program.clusters();
  expectUnchecked(program.run(operation), "shaderInt64");
  EXPECT_EQ(operation.size(0), 384U);
  operation.info.scratchData = 0;
  EXPECT_ONLY(program.run(operation), "12321");
}

TEST(Unchecked, OnAGroupOfDevices) {
  Host host({.layers = kWithoutKhronos});
  const VkPhysicalDevice physical = kit::Device(host.instance, {}).physical;
  const VkPhysicalDevice twice[] = {physical, physical};
  VkDeviceGroupDeviceCreateInfo group = {VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO, nullptr, 2, twice};
  const kit::Device device(host.instance, {.features = &group});
  Builders builders(device);
  EXPECT_EQ(builders.execute(builders.clusters()).size(0), 384U);
  expectUnchecked(host.take(), "a single GPU");
}

TEST(Unchecked, InAProtectedCommandBuffer) {
  Program program({.simulator = {{"execute_builds", "false"}}});
  const VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                        VK_COMMAND_POOL_CREATE_PROTECTED_BIT};
  kit::Commands& commands = program.commands;
  vkDestroyCommandPool(program.device.handle, commands.pool, nullptr);
  kit::check(vkCreateCommandPool(program.device.handle, &info, nullptr, &commands.pool));
  const VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                                  commands.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  kit::check(vkAllocateCommandBuffers(program.device.handle, &allocation, &commands.handle));
  expectUnchecked(program.record(program.clusters()), "protected");
  EXPECT_EQ(program.script.dispatches, 0);
  EXPECT_EQ(program.script.builds, 1);
}

TEST(Unchecked, WhilePendingOnTwoQueuesAtOnce) {
  Program program;
  const VkDeviceQueueInfo2 which = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, nullptr, 0, 0, Script::kAliasQueueIndex};
  vkGetDeviceQueue2(program.device.handle, &which, &program.device.queues.emplace_back());
  const Operation& operation = program.clusters();
  program.commands.begin(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  program.commands.build(operation.info);
  program.commands.barrier();
  program.commands.end();
  const Timeline timeline(program.device);
  timeline.submit(program.commands, 1);
  kit::check(program.commands.submit(VK_NULL_HANDLE, program.device.queues.size() - 1));
  timeline.signal(1);
  kit::check(vkDeviceWaitIdle(program.device.handle));
  expectUnchecked(program.take(), "two queues");

  operation.record<ClusterRecord>(0).indexType = 0;
  EXPECT_ONLY(program.resubmit(), "10491");
}

}  // namespace
}  // namespace clasp::test
