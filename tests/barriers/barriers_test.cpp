#include "barriers/ordering.h"
#include "support/environment.h"
#include "support/scene.h"

namespace clasp::test {
namespace {

struct Barriers : testing::Test {
  using Work = std::function<void(const kit::Commands&)>;

  static Work building(const Operation& operation) {
    return [&](const kit::Commands& commands) { commands.build(operation.info); };
  }
  Work copyingInto(const kit::Buffer& target, VkDeviceSize offset = 0, VkDeviceSize bytes = VK_WHOLE_SIZE) {
    std::ranges::copy(target.as<std::byte>(), spare.as<std::byte>().begin());
    return [&, offset, bytes](const kit::Commands& commands) { copy(commands, spare, target, offset, bytes); };
  }
  static Work stages(VkPipelineStageFlags source, VkPipelineStageFlags destination) {
    return [=](const kit::Commands& commands) { barrier(commands, source, destination); };
  }

  Messages run(std::initializer_list<Work> steps) {
    return program.run([&] {
      for (const Work& step : steps) step(program.commands);
    });
  }

  /// In two submits with no barrier of their own.
  Messages runApart(const Work& first, const Work& second, Point signal = {}, Point wait = {}, size_t queue = 0) {
    const std::array<const kit::Commands*, 2> buffers = {&program.commands, &other};
    for (const kit::Commands* commands : buffers) {
      commands->begin();
      (commands == &other ? second : first)(*commands);
      commands->end();
    }
    submit(program.device.queues[0], program.commands, {}, signal);
    submit(program.device.queues.at(queue), other, wait);
    kit::check(vkDeviceWaitIdle(program.device.handle));
    return program.take();
  }

  /// Nothing between is an error, the wrong stages a warning, and the right ones silent.
  void expectNeed(const Work& first, const Work& second, VkPipelineStageFlags source,
                  VkPipelineStageFlags destination) {
    EXPECT_ONLY(run({first, second}), kMissing);
    EXPECT_ONLY(runApart(first, second), kMissing);
    EXPECT_ONLY(run({first, stages(source, kComputeStage), second}), kWrongStages);
    EXPECT_ONLY(run({first, stages(kComputeStage, destination), second}), kWrongStages);
    EXPECT_SILENT(run({first, stages(source, destination), second}));
    EXPECT_SILENT(run({first, stages(source, kComputeStage), stages(kComputeStage, destination), second}));
  }

  Program program;
  kit::Commands other{program.device};
  kit::Buffer spare{program.device, 1 << 20, kit::kAnyUse, "spare"};
  Operation& clusters = program.clusters();
};

TEST_F(Barriers, TwoBuildsShareScratch) {
  Operation& second = program.clusters();
  EXPECT_SILENT(run({building(clusters), building(second)}));
  second.info.scratchData = clusters.info.scratchData;
  expectNeed(building(clusters), building(second), kBuildStage, kBuildStage);
}

TEST_F(Barriers, ClustersAndTheirBottomLevelInEitherOrder) {
  const Operation& bottomLevel = program.bottomLevel(program.execute(clusters));
  expectNeed(building(clusters), building(bottomLevel), kBuildStage, kBuildStage);
  expectNeed(building(bottomLevel), building(clusters), kBuildStage, kBuildStage);
}

TEST_F(Barriers, OneObjectAmongThousands) {
  const Operation& many = program.execute(program.clusters(kExplicit, {.clusters = 3000}));
  const Operation& bottomLevel =
      program.bottomLevel(program.execute(program.clusters(kImplicit, {.clusters = 2000})), kImplicit, 100);
  EXPECT_SILENT(run({building(many), building(bottomLevel)}));
  const Operation& references = program.bottomLevel(many, kImplicit, 100);
  std::ranges::copy(
      downloadAddresses(program.device, program.execute(program.clusters(kImplicit, {.clusters = 3000})).addresses),
      spare.as<VkDeviceAddress>().begin());
  for (size_t i = 0; i < 100; ++i) references.record<BottomLevelRecord>(i).clusterReferences = spare.address + i * 240;
  spare.as<VkDeviceAddress>()[1777] = many.address(1234);
  expectNeed(building(many), building(references), kBuildStage, kBuildStage);
  expectNeed(building(references), building(many), kBuildStage, kBuildStage);
}

TEST_F(Barriers, CopiesIntoWhatABuildReads) {
  for (const kit::Buffer* input : {&clusters.records, &clusters.count, &*clusters.indices, &*clusters.vertices}) {
    expectNeed(copyingInto(*input), building(clusters), kTransferStage, kBuildStage);
    expectNeed(building(clusters), copyingInto(*input), kBuildStage, kTransferStage);
  }
}

TEST_F(Barriers, TheMessageNamesBothAndTheCure) {
  const auto labelled = [](const char* label, const Work& work) -> Work {
    return [=](const kit::Commands& commands) {
      commands.beginLabel(label);
      work(commands);
      commands.endLabel();
    };
  };
  const Work readBack = [&](const kit::Commands& commands) { copy(commands, clusters.sizes, spare, 4, 8); };
  const Messages messages = run({labelled("stream", building(clusters)), labelled("sizes", readBack)});
  EXPECT_ONLY(messages, kMissing);
  EXPECT_SAYS(messages, "[sizes]), for 8 bytes,");
  EXPECT_SAYS(messages, "First cluster build #1 \"stream\" writes it as pCommandInfos->dstSizesArray");
  EXPECT_SAYS(messages, "Then vkCmdCopyBuffer \"sizes\" reads it");
  EXPECT_SAYS(messages,
              "srcStageMask VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR, srcAccessMask "
              "VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR, dstStageMask VK_PIPELINE_STAGE_TRANSFER_BIT and "
              "dstAccessMask VK_ACCESS_TRANSFER_READ_BIT");
  EXPECT_ONLY(run({copyingInto(clusters.records), stages(kTransferStage, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT),
                   building(clusters)}),
              kWrongStages);
}

TEST_F(Barriers, AnExplicitBuildsSizesAreOnlyAWarning) {
  const Operation& placed = program.clusters(kExplicit);
  const Messages messages =
      run({building(placed), [&](const kit::Commands& commands) { copy(commands, placed.sizes, spare); }});
  EXPECT_ONLY(messages, kMissing);
  EXPECT_FALSE(messages.at(0).isError());
  EXPECT_TRUE(run({building(placed), building(placed)}).at(0).isError());
}

TEST_F(Barriers, OneVertexAmongThousands) {
  const Operation& many = program.clusters(kImplicit, {.clusters = 3000});
  const Work poke = copyingInto(*many.vertices, VkDeviceSize{1777} * 72, 4);
  EXPECT_ONLY(run({poke, building(many)}), kMissing);
  EXPECT_ONLY(run({building(many), poke}), kMissing);
  // The build may have run before the copy was submitted, so that takes a second frame.
  EXPECT_SILENT(runApart(building(many), poke));
  EXPECT_ONLY(runApart(building(many), poke), kMissing);
}

TEST_F(Barriers, RealCountsAndStrides) {
  clusters.storedCount() = 3;
  EXPECT_SILENT(run({copyingInto(clusters.records, 192), building(clusters)}));
  EXPECT_ONLY(run({copyingInto(clusters.records, 188), building(clusters)}), kMissing);
  Operation& second = program.clusters();
  second.info.srcInfosArray = clusters.info.srcInfosArray;
  clusters.info.dstAddressesArray = {spare.address, 16};
  second.info.dstAddressesArray = {spare.address + 8, 16};
  EXPECT_SILENT(run({building(clusters), building(second)}));
  second.info.dstAddressesArray = {spare.address + 8, 24};
  EXPECT_ONLY(run({building(clusters), building(second)}), kMissing);
}

TEST_F(Barriers, IndirectMembersAndTheirSlots) {
  const kit::Buffer& slot = spare;
  clusters.makeIndirect(kRecords);
  EXPECT_ONLY(run({copyingInto(clusters.records), building(clusters)}), kMissing);
  slot.as<VkDeviceAddress>()[0] = clusters.records.address;
  clusters.info.srcInfosArray.deviceAddress = slot.address;
  const Work update = [&](const kit::Commands& commands) {
    vkCmdUpdateBuffer(commands.handle, slot.handle, 0, 8, &clusters.records.address);
  };
  EXPECT_ONLY(run({update, building(clusters)}), kMissing);
}

TEST_F(Barriers, SecondariesAndSynchronization2) {
  const kit::Commands secondary(program.device, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  const auto runWith = [&](VkPipelineStageFlags2 middle) {
    // Two barriers of one command do not chain.
    const VkMemoryBarrier2 pair[] = {
        {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
         .srcStageMask = VK_PIPELINE_STAGE_2_COPY_BIT,
         .dstStageMask = middle},
        {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, .srcStageMask = kComputeStage, .dstStageMask = kBuildStage}};
    const VkDependencyInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 2, .pMemoryBarriers = pair};
    secondary.begin();
    vkCmdPipelineBarrier2(secondary.handle, &info);
    secondary.build(clusters.info);
    secondary.end();
    return run({copyingInto(clusters.records),
                [&](const kit::Commands& commands) { vkCmdExecuteCommands(commands.handle, 1, &secondary.handle); }});
  };
  EXPECT_ONLY(runWith(kComputeStage), kWrongStages);
  EXPECT_SILENT(runWith(kBuildStage));
}

TEST_F(Barriers, AWaitMayBeSubmittedBeforeItsSignal) {
  const Timeline timeline(program.device);
  other.begin();
  copyingInto(clusters.records)(other);
  other.end();
  EXPECT_SILENT(program.record(clusters));
  submit(program.device.queues.at(1), program.commands, {timeline.handle, 1});
  submit(program.device.queues[0], other, {}, {timeline.handle, 1});
  kit::check(vkDeviceWaitIdle(program.device.handle));
  EXPECT_SILENT(program.take());
  const Messages messages = runApart(copyingInto(clusters.records), building(clusters), {}, {}, 1);
  EXPECT_ONLY(messages, kMissing);
  EXPECT_SAYS(messages, "different queues");
}

TEST_F(Barriers, TopLevelBuildsAndTraces) {
  Scene scene(program);
  const Operation& bottomLevel = program.execute(program.bottomLevel(program.execute(clusters), kImplicit, 1));
  scene.set(0, bottomLevel.address(0));
  const Work topLevel = [&](const kit::Commands& commands) { scene.topLevel.build(commands); };
  const Work trace = [&](const kit::Commands& /*commands*/) { scene.recordTrace(); };
  const Work builds = stages(kBuildStage, kBuildStage);
  const Work traces = stages(kBuildStage, kTraceStage);
  expectNeed(building(bottomLevel), topLevel, kBuildStage, kBuildStage);
  EXPECT_ONLY(run({topLevel, building(bottomLevel)}), kMissing);
  EXPECT_ONLY(run({building(bottomLevel), builds, topLevel, trace}), kWrongStages);
  EXPECT_SILENT(run({building(bottomLevel), builds, topLevel, traces, trace}));

  EXPECT_SILENT(run({trace, building(program.clusters())}));
  EXPECT_SILENT(run(
      {trace, stages(kTraceStage, kBuildStage), building(clusters), builds, building(bottomLevel), builds, topLevel}));
  Messages messages = runApart(trace, building(clusters));
  EXPECT_ONLY(messages, kMissing);
  EXPECT_SAYS(messages, "First vkCmdTraceRaysKHR reads it as cluster reference");
  EXPECT_SILENT(run({building(bottomLevel), builds, topLevel}));
  messages = run({trace, builds, building(bottomLevel)});
  EXPECT_ONLY(messages, kWrongStages);
  EXPECT_SAYS(messages, "srcStageMask VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR, srcAccessMask 0");
}

TEST_F(Barriers, ABuildWritesItsAddressesIntoInstances) {
  const Scene scene(program);
  Operation& bottomLevel = program.bottomLevel(program.execute(clusters), kImplicit, 1);
  scene.set(0, 0);
  bottomLevel.info.dstAddressesArray = {scene.instances.address + 56, 64};
  program.inbox.tolerated = {"12381"};
  const Messages messages =
      run({building(bottomLevel), [&](const kit::Commands& commands) { scene.topLevel.build(commands); }});
  EXPECT_ONLY(messages, kMissing, kMissing);
  EXPECT_SAYS(messages, "reads it as its instances");
}

struct ShaderWrites : Barriers {
  Messages frame(VkDeviceAddress target, const Work& between = [](const kit::Commands& /*commands*/) {}) {
    return run({[&](const kit::Commands& commands) {
                  poker.bind(commands);
                  poker.push(commands, Poke{target, ++frames});
                  vkCmdDispatch(commands.handle, 1, 1, 1);
                },
                between, building(clusters)});
  }

  kit::ComputePipeline poker{program.device, kPokeShader};
  uint32_t frames = 0;
};

TEST_F(ShaderWrites, ToRecordsOrVerticesAreFoundInTheSecondFrame) {
  EXPECT_SILENT(frame(clusters.records.address + 64));
  const Messages messages = frame(clusters.records.address + 64);
  EXPECT_ONLY(messages, kMissing);
  EXPECT_SAYS(messages, "offset 0x40 of");
  EXPECT_SAYS(messages, "srcStageMask VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, srcAccessMask VK_ACCESS_SHADER_WRITE_BIT");
  EXPECT_ONLY(frame(clusters.vertices->address + 100), kMissing);
  EXPECT_ONLY(frame(clusters.records.address, stages(kComputeStage, kComputeStage)), kWrongStages);
  EXPECT_SILENT(frame(clusters.records.address, stages(kComputeStage, kBuildStage)));
  clusters.storedCount() = 1;
  EXPECT_SILENT(frame(clusters.records.address + 64));
}

TEST_F(ShaderWrites, ElsewhereAreNeverReportedAndSoonRest) {
  EXPECT_SILENT(frame(spare.address));
  const int unwatched = program.script.dispatches.exchange(0);
  EXPECT_SILENT(frame(spare.address));
  EXPECT_GT(program.script.dispatches, unwatched);
  for (int i = 0; i < 10; ++i) EXPECT_SILENT(frame(spare.address));
  program.script.dispatches = 0;
  EXPECT_SILENT(frame(spare.address));
  EXPECT_EQ(program.script.dispatches, unwatched);
  EXPECT_EQ(spare.as<uint32_t>()[0], frames);
}

TEST(BarrierChecks, CanBeSwitchedOff) {
  Program program({.settings = {{"barrier_checks", "false"}}});
  const Operation& clusters = program.clusters();
  EXPECT_SILENT(program.run([&] {
    program.commands.build(clusters.info);
    program.commands.build(clusters.info);
  }));
}

TEST(BarrierChecks, WhatIsTooFarBackIsCounted) {
  const TemporaryFolder folder;
  Program program({.settings = {{"report_file", (folder.path / "report").string()}}, .layers = kWithoutKhronos});
  const Operation& clusters = program.clusters();
  const kit::Buffer spare(program.device, 4, kit::kTransfer);
  EXPECT_SILENT(program.run([&] {
    vkCmdFillBuffer(program.commands.handle, clusters.count.handle, 0, 4, 4);
    for (int i = 0; i < 5000; ++i) vkCmdFillBuffer(program.commands.handle, spare.handle, 0, 4, 0);
    program.commands.build(clusters.info);
  }));
  EXPECT_TRUE(folder.read("report").contains(R"("reason":"order")"));
}

}  // namespace
}  // namespace clasp::test
