// What a program must not notice when the simulator cuts its command buffers at TLAS builds.
#include "support/program.h"
#include "support/semaphores.h"
#include "support/shaders.h"
#include "support/structures.h"

namespace clasp::test {
namespace {

/// One triangle in one cluster, which the left of two rays hits.
struct OneCluster {
  static constexpr int32_t kId = Builders::kFirstClusterId;
  static constexpr int32_t kMiss = -2;

  explicit OneCluster(const Choices& choices = {.layers = {kSimulator, kKhronos}}) : program(choices) {
    std::ranges::copy(std::array<float, 9>{0.5F, -9, 0, 0.5F, 9, 0, -9, 0, 0}, cluster.vertices->as<float>().begin());
    bottomLevel.info.dstAddressesArray = {
        instances.address + offsetof(VkAccelerationStructureInstanceKHR, accelerationStructureReference), 64, 8};
  }

  void bind(const kit::Commands& commands, VkDeviceAddress scene = 0) const {
    pipeline.bind(commands);
    pipeline.push(commands, std::array{scene != 0 ? scene : topLevel->address, image.address});
  }

  void build(const kit::Commands& commands, bool update = false) const {
    for (const Operation* operation : {&cluster, &bottomLevel}) {
      commands.build(operation->info);
      commands.barrier();
    }
    topLevel->build(commands, update);
  }

  /// Binds first, so that the trace depends on state from before the cut.
  void frame(const kit::Commands& commands, bool update = false) const {
    bind(commands);
    build(commands, update);
    pipeline.trace(commands, 2, 1);
    commands.barrier();
  }

  std::pair<int32_t, int32_t> take() const {
    return {std::exchange(image.as<int32_t>()[0], 0), std::exchange(image.as<int32_t>()[1], 0)};
  }
  void setId(uint32_t id) const { cluster.record<ClusterRecord>(0).clusterID = id; }

  Program program;
  const kit::Device& device = program.device;
  Operation& cluster = program.clusters(kImplicit, {1, 1, 3});
  Operation& bottomLevel = program.bottomLevel(cluster, kImplicit, 1);
  kit::Buffer instances{device, std::vector{kit::Structure::instanceOf(0)}, kit::kAnyUse};
  std::optional<GeneralStructure> topLevel{std::in_place, device,
                                           std::vector{kit::Structure::instances(instances.address)}, std::vector{1U},
                                           VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR};
  kit::Buffer image{device, 8, kit::kStorage};
  kit::RayPipeline pipeline{device, kRayShaders, true};
};

constexpr std::pair<int32_t, int32_t> kPicture = {OneCluster::kId, OneCluster::kMiss};

TEST(Splitting, SubmitsReturnBeforeTheirSemaphoresAreSignalled) {
  OneCluster scene;
  const Timeline timeline(scene.device);
  const Fence fence(scene.device);
  const kit::Commands later(scene.device);
  scene.program.commands.begin();
  scene.frame(scene.program.commands);
  scene.program.commands.end();
  later.begin();
  scene.bind(later);
  scene.pipeline.trace(later, 2, 1);
  later.barrier();
  later.end();

  timeline.submit(scene.program.commands, 1);
  kit::check(later.submit(fence.handle));
  EXPECT_EQ(vkGetFenceStatus(scene.device.handle, fence.handle), VK_NOT_READY);
  for (const VkBool32 all : {VK_FALSE, VK_TRUE}) {
    EXPECT_EQ(vkWaitForFences(scene.device.handle, 1, &fence.handle, all, 1'000'000), VK_TIMEOUT);
  }
  scene.setId(0xFFFF'FFF0);
  timeline.signal(1);
  timeline.wait(2);
  EXPECT_EQ(fence.wait(), VK_SUCCESS);
  EXPECT_EQ(scene.take(), std::pair(-16, OneCluster::kMiss));
  EXPECT_SILENT(scene.program.take());
}

TEST(Splitting, KeepsBinarySemaphoresInOrder) {
  OneCluster scene;
  const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
  VkSemaphore built = VK_NULL_HANDLE;
  kit::check(vkCreateSemaphore(scene.device.handle, &info, nullptr, &built));
  const Fence fence(scene.device);
  const kit::Commands& building = scene.program.commands;
  const kit::Commands tracing(scene.device);
  building.begin();
  scene.build(building);
  building.end();
  tracing.begin();
  scene.bind(tracing);
  scene.pipeline.trace(tracing, 2, 1);
  tracing.barrier();
  tracing.end();

  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkSubmitInfo first = {
      VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &building.handle, 1, &built};
  const VkSubmitInfo second = {VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 1, &built, &stage, 1, &tracing.handle};
  kit::check(vkQueueSubmit(scene.device.queues.front(), 1, &first, VK_NULL_HANDLE));
  kit::check(vkQueueSubmit(scene.device.queues.back(), 1, &second, fence.handle));
  EXPECT_EQ(fence.wait(), VK_SUCCESS);
  EXPECT_EQ(scene.take(), kPicture);
  vkDestroySemaphore(scene.device.handle, built, nullptr);
  EXPECT_SILENT(scene.program.take());
}

TEST(Splitting, WorksInSecondariesAndWhenResubmitted) {
  OneCluster scene;
  const kit::Commands secondary(scene.device, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  secondary.begin(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  scene.frame(secondary);
  scene.frame(secondary, true);
  secondary.end();
  const std::array twice = {secondary.handle, secondary.handle};
  EXPECT_SILENT(scene.program.run([&] { vkCmdExecuteCommands(scene.program.commands.handle, 2, twice.data()); }));
  EXPECT_EQ(scene.take(), kPicture);
  scene.setId(7);
  EXPECT_SILENT(scene.program.resubmit());
  EXPECT_EQ(scene.take(), std::pair(7, OneCluster::kMiss));
}

TEST(Splitting, KeepsPushedDescriptorsQueriesAndPredicates) {
  VkPhysicalDeviceConditionalRenderingFeaturesEXT feature = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT, nullptr, VK_TRUE};
  OneCluster scene(
      {.device = {.extensions = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME},
                  .features = &feature,
                  .coreFeatures = {.pipelineStatisticsQuery = VK_TRUE}},
       .layers = {kSimulator, kKhronos}});
  const kit::Device& device = scene.device;
  const kit::Commands& commands = scene.program.commands;
  const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL};
  const VkDescriptorSetLayoutCreateInfo setInfo = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                                                   VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT, 1, &binding};
  VkDescriptorSetLayout set = VK_NULL_HANDLE;
  kit::check(vkCreateDescriptorSetLayout(device.handle, &setInfo, nullptr, &set));
  const kit::ComputePipeline writer(device, kDescriptorShader, set);
  const VkDescriptorUpdateTemplateEntry entry = {0, 0, 1, binding.descriptorType};
  const VkDescriptorUpdateTemplateCreateInfo templateInfo = {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
                                                             nullptr,
                                                             0,
                                                             1,
                                                             &entry,
                                                             VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS,
                                                             set,
                                                             VK_PIPELINE_BIND_POINT_COMPUTE,
                                                             writer.layout};
  VkDescriptorUpdateTemplate pattern = VK_NULL_HANDLE;
  kit::check(vkCreateDescriptorUpdateTemplate(device.handle, &templateInfo, nullptr, &pattern));
  const VkQueryPoolCreateInfo poolInfo = {
      VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
      VK_QUERY_TYPE_PIPELINE_STATISTICS,        1,       VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT};
  VkQueryPool pool = VK_NULL_HANDLE;
  kit::check(vkCreateQueryPool(device.handle, &poolInfo, nullptr, &pool));
  const kit::Buffer word(device, 4, kit::kStorage);
  const kit::Buffer zero(device, 4, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);

  EXPECT_SILENT(scene.program.run([&] {
    VkDescriptorBufferInfo target = {word.handle, 0, 4};
    KIT_COMMAND(device, vkCmdPushDescriptorSetWithTemplateKHR)(commands.handle, pattern, writer.layout, 0, &target);
    target = {};
    writer.bind(commands);
    writer.push(commands, 42U);
    vkCmdResetQueryPool(commands.handle, pool, 0, 1);
    vkCmdBeginQuery(commands.handle, pool, 0, 0);
    scene.build(commands);
    vkCmdDispatch(commands.handle, 1, 1, 1);
    vkCmdEndQuery(commands.handle, pool, 0);
    commands.barrier();

    const VkConditionalRenderingBeginInfoEXT never = {VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr,
                                                      zero.handle};
    KIT_COMMAND(device, vkCmdBeginConditionalRenderingEXT)(commands.handle, &never);
    writer.push(commands, 43U);
    scene.build(commands);
    vkCmdDispatch(commands.handle, 1, 1, 1);
    KIT_COMMAND(device, vkCmdEndConditionalRenderingEXT)(commands.handle);
    scene.bind(commands);
    scene.pipeline.trace(commands, 2, 1);
  }));
  EXPECT_EQ(word.as<uint32_t>()[0], 42U);
  EXPECT_EQ(scene.take(), kPicture);
  uint32_t invocations = 0;
  kit::check(vkGetQueryPoolResults(device.handle, pool, 0, 1, 4, &invocations, 4, VK_QUERY_RESULT_WAIT_BIT));
  EXPECT_EQ(invocations, 1U);
  vkDestroyQueryPool(device.handle, pool, nullptr);
  vkDestroyDescriptorUpdateTemplate(device.handle, pattern, nullptr);
  vkDestroyDescriptorSetLayout(device.handle, set, nullptr);
}

TEST(StandIns, AreBuiltOnlyForWhatChanged) {
  OneCluster scene({.layers = {kSimulator, kScriptedDriver}});
  const Script& script = scene.program.script;
  const int before = script.structures;
  scene.program.run([&] { scene.frame(scene.program.commands); });
  scene.program.run([&] { scene.frame(scene.program.commands, true); });
  EXPECT_EQ(scene.take(), kPicture);
  EXPECT_EQ(script.structures, before + 1);

  const int64_t bytes = script.deviceBytes;
  for (int frame = 1; frame <= 100; ++frame) {
    scene.cluster.vertices->as<float>()[2] += 0.01F;
    scene.program.resubmit();
    ASSERT_EQ(scene.take(), kPicture);
    ASSERT_EQ(script.structures, before + 1 + frame);
  }
  EXPECT_EQ(script.deviceBytes, bytes);
}

TEST(StandIns, OutliveTheTopLevelThatWasCopied) {
  OneCluster scene;
  const kit::Commands& commands = scene.program.commands;
  const GeneralStructure copy(scene.device, {kit::Structure::instances(scene.instances.address)}, {1},
                              VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR);
  EXPECT_SILENT(scene.program.run([&] {
    scene.build(commands);
    const VkCopyAccelerationStructureInfoKHR info = {VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, nullptr,
                                                     scene.topLevel->handle, copy.handle};
    KIT_COMMAND(scene.device, vkCmdCopyAccelerationStructureKHR)(commands.handle, &info);
  }));
  scene.topLevel.reset();
  EXPECT_SILENT(scene.program.run([&] {
    scene.bind(commands, copy.address);
    scene.pipeline.trace(commands, 2, 1);
  }));
  EXPECT_EQ(scene.take(), kPicture);
}

TEST(StandIns, ChangeWhenACompactedTopLevelIsUpdated) {
  constexpr VkBuildAccelerationStructureFlagsKHR kFlags =
      VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR | VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR;
  OneCluster scene;
  const kit::Device& device = scene.device;
  const kit::Commands& commands = scene.program.commands;
  const kit::Buffer pointers(device, std::vector{scene.instances.address}, kit::kBuildInput);
  const std::vector geometries = {kit::Structure::instances(pointers.address, true)};
  scene.topLevel.emplace(device, geometries, std::vector{1U}, kFlags);
  const VkQueryPoolCreateInfo poolInfo = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                          VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR, 1};
  VkQueryPool pool = VK_NULL_HANDLE;
  kit::check(vkCreateQueryPool(device.handle, &poolInfo, nullptr, &pool));
  EXPECT_SILENT(scene.program.run([&] {
    vkCmdResetQueryPool(commands.handle, pool, 0, 1);
    scene.build(commands);
    KIT_COMMAND(device, vkCmdWriteAccelerationStructuresPropertiesKHR)
    (commands.handle, 1, &scene.topLevel->handle, poolInfo.queryType, pool, 0);
  }));
  VkDeviceSize size = 0;
  kit::check(
      vkGetQueryPoolResults(device.handle, pool, 0, 1, 8, &size, 8, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
  vkDestroyQueryPool(device.handle, pool, nullptr);

  const GeneralStructure compacted(device, geometries, {1}, kFlags, size);
  scene.setId(9);
  EXPECT_SILENT(scene.program.run([&] {
    const VkCopyAccelerationStructureInfoKHR info = {VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, nullptr,
                                                     scene.topLevel->handle, compacted.handle,
                                                     VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR};
    KIT_COMMAND(device, vkCmdCopyAccelerationStructureKHR)(commands.handle, &info);
    commands.barrier();
    scene.build(commands);
    compacted.build(commands, true);
    scene.bind(commands, compacted.address);
    scene.pipeline.trace(commands, 2, 1);
  }));
  EXPECT_EQ(scene.take(), std::pair(9, OneCluster::kMiss));
}

TEST(StandIns, AreNotMadeWhenTracingIsOff) {
  OneCluster scene({.simulator = {{"trace_clusters", "false"}}, .layers = {kSimulator, kScriptedDriver, kKhronos}});
  const int before = scene.program.script.structures;
  EXPECT_SILENT(scene.program.run([&] { scene.frame(scene.program.commands); }));
  EXPECT_EQ(scene.take(), std::pair(OneCluster::kMiss, OneCluster::kMiss));
  EXPECT_EQ(scene.program.script.structures, before);
}

TEST(StandIns, ClustersCopyTheirVerticesOnlyWhileTracingIsOn) {
  for (const bool traces : {false, true}) {
    Program program({.simulator = {{"trace_clusters", traces ? "true" : "false"}}});
    const Operation& cluster = program.clusters(kImplicit, {.clusters = 1});
    const auto bytesWith = [&](float coordinate) {
      cluster.vertices->as<float>()[0] = coordinate;
      EXPECT_SILENT(program.run(cluster));
      return std::vector(std::from_range, cluster.objects->as<std::byte>());
    };
    EXPECT_EQ(bytesWith(1) != bytesWith(2), traces);
  }
}

}  // namespace
}  // namespace clasp::test
