// Dead objects under a TLAS: at its build, at a trace, and at a ray query.
#include "support/scene.h"

namespace clasp::test {
namespace {

struct Traces : testing::Test {
  Program program;
  Operation& clusters = program.execute(program.clusters(kImplicit, {.clusters = 2}));
  Operation& bottomLevel = program.execute(program.bottomLevel(clusters));
  Scene scene{program};
};

TEST_F(Traces, ClustersRebuiltOrFreedSinceTheBuild) {
  EXPECT_SILENT(scene.build(bottomLevel.address(0)));
  EXPECT_SILENT(scene.trace());
  program.execute(clusters);
  for (int trace = 0; trace < 2; ++trace) {
    const Messages messages = scene.trace();
    EXPECT_ONLY(messages, "CLASP-instance-stale-clusters");
    EXPECT_SAYS(messages, "vkCmdTraceRaysKHR(): Cluster reference 0 of the BLAS in the traced TLAS's instances[0]");
  }
  program.execute(bottomLevel);
  EXPECT_SILENT(scene.build(bottomLevel.address(0)));
  EXPECT_SILENT(scene.trace());
  clusters.objects->destroy();
  const Messages messages = program.resubmit();
  EXPECT_ONLY(messages, "CLASP-instance-stale-clusters");
  EXPECT_SAYS(messages, "which was destroyed");
}

TEST_F(Traces, BottomLevelRebuiltOrFreedSinceTheBuild) {
  EXPECT_SILENT(scene.build(bottomLevel.address(0)));
  program.execute(bottomLevel);
  const Messages messages = scene.trace();
  EXPECT_ONLY(messages, "CLASP-instance-stale-blas");
  EXPECT_SAYS(messages, "replaced by a 1536-byte BLAS from BLAS build #3");
  EXPECT_SILENT(scene.build(bottomLevel.address(0)));
  EXPECT_SILENT(scene.trace());
  bottomLevel.objects->destroy();
  EXPECT_ONLY(scene.trace(), "CLASP-instance-stale-blas");
}

TEST_F(Traces, ATransferBetweenTwoTraces) {
  EXPECT_SILENT(scene.build(bottomLevel.address(0)));
  const auto traceTwiceAround = [&](VkDeviceSize offset) {
    return program.run([&] {
      scene.recordTrace();
      program.commands.barrier();
      vkCmdFillBuffer(program.commands.handle, clusters.objects->handle, offset, 4, 0);
      program.commands.barrier();
      scene.recordTrace();
    });
  };
  EXPECT_SILENT(traceTwiceAround(384));
  EXPECT_ONLY(traceTwiceAround(380), "CLASP-instance-stale-clusters");
}

TEST_F(Traces, WhatHoldsForOnlyOneOfTwoTopLevelsIsCounted) {
  Scene other(program);
  EXPECT_SILENT(scene.build(bottomLevel.address(0)));
  EXPECT_SILENT(other.build(bottomLevel.address(1)));
  clusters.storedCount() = 1;
  program.execute(clusters);
  const Messages messages = other.trace();
  EXPECT_ONLY(messages, "CLASP-checks-incomplete");
  EXPECT_SAYS(messages, "traces that can reach both");
  clusters.objects->destroy();
  EXPECT_ONLY(other.trace(), "CLASP-instance-stale-clusters", "CLASP-instance-stale-clusters");
}

TEST_F(Traces, AHandleDoesNotMakeAClusterBottomLevelOrdinary) {
  const Handle handle(program.device, *bottomLevel.objects, 0, bottomLevel.size(0));
  EXPECT_SILENT(scene.build(bottomLevel.address(0)));
  EXPECT_SILENT(scene.trace());
  clusters.objects->destroy();
  EXPECT_ONLY(scene.build(bottomLevel.address(0)), "CLASP-instance-stale-clusters");
}

TEST_F(Traces, BottomLevelFreedLongAgo) {
  bottomLevel.objects->destroy();
  for (int build = 0; build < 40; ++build) program.execute(clusters);
  const Messages messages = scene.build(bottomLevel.address(0));
  EXPECT_ONLY(messages, "CLASP-instance-not-blas");
  EXPECT_SAYS(messages, "which was destroyed");
}

TEST_F(Traces, BottomLevelThatTheCountNeverReached) {
  Operation& slots = program.bottomLevel(clusters, kExplicit);
  slots.storedCount() = 1;
  program.execute(slots);
  EXPECT_SILENT(scene.build(slots.address(0)));
  EXPECT_ONLY(scene.build(slots.address(1)), "CLASP-object-missing");
  const Handle handle(program.device, *slots.objects, slots.size(0), slots.size(0));
  EXPECT_ONLY(scene.build(slots.address(1)), "CLASP-object-missing");

  bottomLevel.storedCount() = 1;
  program.execute(bottomLevel);
  const Messages messages = scene.build(bottomLevel.address(1));
  EXPECT_ONLY(messages, "CLASP-object-missing");
  EXPECT_SAYS(messages, "left from an earlier use of an implicit destination");
}

TEST_F(Traces, ReferencesFollowAMovedBottomLevel) {
  Operation& moved = program.execute(program.move(bottomLevel));
  EXPECT_SILENT(scene.build(moved.address(1)));
  clusters.objects->destroy();
  program.execute(moved);
  EXPECT_ONLY(scene.build(moved.address(1)), "CLASP-instance-stale-clusters");
}

struct RayQueries : testing::Test {
  static Choices withRayQueriesIfOffered(VkPhysicalDeviceRayQueryFeaturesKHR& wanted) {
    wanted.rayQuery =
        kit::offers(Program(hostOnly()).device.physical, VK_KHR_RAY_QUERY_EXTENSION_NAME) ? VK_TRUE : VK_FALSE;
    if (wanted.rayQuery == VK_FALSE) return {};
    return {.device = {.extensions = {VK_KHR_RAY_QUERY_EXTENSION_NAME}, .features = &wanted}};
  }

 protected:
  void SetUp() override {
    if (feature.rayQuery == VK_FALSE) GTEST_SKIP() << "No ray queries";
    EXPECT_SILENT(scene.build(program.execute(program.bottomLevel(clusters, kImplicit, 1)).address(0)));
  }

  VkPhysicalDeviceRayQueryFeaturesKHR feature = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR};
  Program program{withRayQueriesIfOffered(feature)};
  Operation& clusters = program.execute(program.clusters(kImplicit, {.clusters = 1}));
  Scene scene{program};
};

TEST_F(RayQueries, InComputeAreCheckedAndOtherDispatchesAreNot) {
  const kit::ComputePipeline querying(program.device, kRayQueryShader);
  const auto query = [&] {
    return program.run([&] {
      scene.bind(querying);
      vkCmdDispatch(program.commands.handle, 1, 1, 1);
    });
  };
  EXPECT_SILENT(query());
  program.execute(clusters);
  const kit::ComputePipeline poker(program.device, kPokeShader);
  EXPECT_SILENT(program.run([&] {
    poker.bind(program.commands);
    poker.push(program.commands, Poke{clusters.sizes.address});
    vkCmdDispatch(program.commands.handle, 1, 1, 1);
  }));
  const Messages messages = query();
  EXPECT_ONLY(messages, "CLASP-instance-stale-clusters");
  EXPECT_SAYS(messages, "vkCmdDispatch()");
}

TEST_F(RayQueries, InADrawAreCheckedAfterItsRenderPass) {
  kit::Pipeline pipeline(program.device, VK_PIPELINE_BIND_POINT_GRAPHICS, VK_NULL_HANDLE);
  const kit::ShaderModule module(program.device, kQueryingVertexShader);
  const VkPipelineShaderStageCreateInfo stage = module.stage(VK_SHADER_STAGE_VERTEX_BIT);
  const VkPipelineVertexInputStateCreateInfo input = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo assembly = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkPipelineRasterizationStateCreateInfo raster = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .rasterizerDiscardEnable = VK_TRUE,
      .lineWidth = 1};
  const VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                             .stageCount = 1,
                                             .pStages = &stage,
                                             .pVertexInputState = &input,
                                             .pInputAssemblyState = &assembly,
                                             .pRasterizationState = &raster,
                                             .layout = pipeline.layout};
  kit::check(vkCreateGraphicsPipelines(program.device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline.handle));
  const auto render = [&](bool draws) {
    return program.run([&] {
      const VkRenderingInfo rendering = {
          .sType = VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = {{}, {1, 1}}, .layerCount = 1};
      vkCmdBeginRendering(program.commands.handle, &rendering);
      scene.bind(pipeline);
      if (draws) vkCmdDraw(program.commands.handle, 0, 1, 0, 0);
      vkCmdEndRendering(program.commands.handle);
    });
  };
  EXPECT_SILENT(render(true));
  program.execute(clusters);
  EXPECT_SILENT(render(false));
  const Messages messages = render(true);
  EXPECT_ONLY(messages, "CLASP-instance-stale-clusters");
  EXPECT_SAYS(messages, "vkCmdDraw()");
}

}  // namespace
}  // namespace clasp::test
