#include "support/program.h"
#include "support/semaphores.h"

namespace clasp::test {
namespace {

void submitLabelled(Program& program, std::initializer_list<std::pair<const char*, const Operation*>> builds,
                    VkFence fence = VK_NULL_HANDLE) {
  program.commands.begin();
  for (const auto& [label, operation] : builds) {
    program.commands.beginLabel(label);
    program.commands.build(operation->info);
    program.commands.endLabel();
    program.commands.barrier();
  }
  program.commands.end();
  kit::check(program.commands.submit(fence));
}

TEST(DeviceLoss, FindingsComeFirstAndThenOneReport) {
  Program program({.simulator = {{"lose_device_at_build", "2"}}});
  const Operation& clusters = program.clusters();
  const Operation& templates = program.templates(kExplicit);
  templates.record<TemplateRecord>(2).indexType = 3;
  const Fence fence(program.device);
  submitLabelled(program, {{"first", &clusters}, {"second", &templates}, {"third", &program.bottomLevel(clusters)}},
                 fence.handle);
  EXPECT_EQ(fence.wait(), VK_ERROR_DEVICE_LOST);
  const Messages messages = program.take();
  EXPECT_ONLY(messages, "10500", "CLASP-device-lost");
  EXPECT_EQ(messages.back().id, "CLASP-device-lost");
  EXPECT_SAYS(messages, "1 had finished (0 with findings), 1 were running and 1 had not started");
  EXPECT_SAYS(messages, "finished: cluster build #1 \"first\": 4 records, checks clean");
  EXPECT_SAYS(messages, "running: template build #2 \"second\"");
  EXPECT_SAYS(messages, "4 records, 1 findings; explicit destinations, maxAccelerationStructureCount 4");
  EXPECT_SAYS(messages, "not started: BLAS build #3 \"third\"");
  EXPECT_SAYS(messages, "[scratch]");
  EXPECT_EQ(vkDeviceWaitIdle(program.device.handle), VK_ERROR_DEVICE_LOST);
}

TEST(DeviceLoss, ClearsTheClusterPathWhenItCan) {
  Program program;
  EXPECT_SILENT(program.run(program.clusters()));
  program.script.waitResult = VK_ERROR_DEVICE_LOST;
  EXPECT_EQ(vkQueueWaitIdle(program.device.queues[0]), VK_ERROR_DEVICE_LOST);
  const Messages messages = program.take();
  EXPECT_ONLY(messages, "CLASP-device-lost");
  EXPECT_SAYS(messages, "vkQueueWaitIdle(): The device was lost. Every build that was checked (1) had finished");
}

TEST(DeviceLoss, NamesTheBufferAtTheFaultAddress) {
  for (const bool destroyed : {false, true}) {
    VkPhysicalDeviceFaultFeaturesEXT feature = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FAULT_FEATURES_EXT, nullptr, VK_TRUE};
    Program program({.simulator = {{"lose_device_at_build", "1"}},
                     .device = {.extensions = {VK_EXT_DEVICE_FAULT_EXTENSION_NAME}, .features = &feature}});
    Operation& clusters = program.clusters(kImplicit, {.clusters = 1});
    if (destroyed) clusters.indices->destroy();
    submitLabelled(program, {{"only", &clusters}});
    EXPECT_EQ(vkDeviceWaitIdle(program.device.handle), VK_ERROR_DEVICE_LOST);
    const std::string text = program.take().back().text;
    const std::string fault = text.substr(text.find("The driver reports an invalid read at"));
    EXPECT_TRUE(fault.contains(destroyed ? "[indices], which was destroyed)." : "[records]).")) << fault;
  }
}

}  // namespace
}  // namespace clasp::test
