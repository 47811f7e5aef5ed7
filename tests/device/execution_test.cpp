// The checks see memory as the build does, whenever and however often it executes.
#include <thread>

#include "support/program.h"
#include "support/semaphores.h"
#include "support/shaders.h"

namespace clasp::test {
namespace {

struct Execution : testing::Test {
  void record(VkCommandBufferUsageFlags usage = 0) const {
    commands.begin(usage);
    commands.build(operation.info);
    commands.barrier();
    commands.end();
  }

  Program program;
  const kit::Device& device = program.device;
  const kit::Commands& commands = program.commands;
  Operation& operation = program.clusters();
  ClusterRecord& first = operation.record<ClusterRecord>(0);
};

TEST_F(Execution, ArgumentsWrittenJustBeforeAndOverwrittenJustAfter) {
  const kit::ComputePipeline poker(device, kPokeShader);
  const auto runWithIds = [&](uint32_t during, uint32_t otherwise) {
    first.clusterID = otherwise;
    return program.run([&] {
      poker.bind(commands);
      poker.push(commands, Poke{operation.records.address, during});
      vkCmdDispatch(commands.handle, 1, 1, 1);
      // The narrowest barriers that the specification allows.
      const VkMemoryBarrier written = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                                       VK_ACCESS_INDIRECT_COMMAND_READ_BIT};
      constexpr auto kBuild = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
      vkCmdPipelineBarrier(commands.handle, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, kBuild, 0, 1, &written, 0, {}, 0, {});
      commands.build(operation.info);
      vkCmdPipelineBarrier(commands.handle, kBuild, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, {}, 0, {}, 0, {});
      vkCmdFillBuffer(commands.handle, operation.records.handle, 0, 4, otherwise);
    });
  };
  EXPECT_SILENT(runWithIds(5, UINT32_MAX));
  EXPECT_ONLY(runWithIds(UINT32_MAX, 5), "10488");
}

TEST_F(Execution, EachResubmissionIsJudgedAfresh) {
  record();
  for (const bool faulty : {false, true, true, false}) {
    first.clusterID = faulty ? UINT32_MAX : 0;
    EXPECT_TRUE(faulty ? areOnly(program.resubmit(), {"10488"}) : areOnly(program.resubmit(), {}));
  }
}

TEST_F(Execution, SimultaneousUseOnOneQueueReportsEachExecution) {
  first.clusterID = UINT32_MAX;
  record(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  kit::check(commands.submit());
  kit::check(commands.submit());
  EXPECT_ONLY(program.resubmit(), "10488", "10488", "10488");
}

TEST_F(Execution, SecondariesCarryTheLabelsOfBothLevels) {
  const kit::Commands secondary(device, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  secondary.begin(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  secondary.beginLabel("inner");
  secondary.build(operation.info);
  secondary.endLabel();
  secondary.barrier();
  secondary.end();
  first.clusterID = UINT32_MAX;
  const Messages messages = program.run([&] {
    commands.beginLabel("outer");
    vkCmdExecuteCommands(commands.handle, 2, std::array{secondary.handle, secondary.handle}.data());
    commands.endLabel();
  });
  EXPECT_ONLY(messages, "10488", "10488");
  EXPECT_EQ(messages.at(0).labels, (std::vector<std::string>{"inner", "outer"}));
}

TEST_F(Execution, BuffersCreatedOrDestroyedAfterRecording) {
  record();
  kit::Buffer late(device, 12, kit::kBuildInput, "late");
  first.indexBuffer = late.address;
  EXPECT_SILENT(program.resubmit());
  late.destroy();
  EXPECT_ONLY(program.resubmit(), "indexBuffer-parameter");
  operation.scratch->destroy();
  EXPECT_ONLY(program.resubmit(), "indexBuffer-parameter", "scratchData-parameter");
}

TEST_F(Execution, BuffersCreatedWhileASubmitWaitsAndNoQueueIsStalled) {
  record();
  const Timeline timeline(device);
  const int waits = program.script.waits;
  timeline.submit(commands, 1);
  // Enough to make the address table grow several times.
  kit::Buffer heap(device, 5000 * VkDeviceSize{256}, 0);
  heap.destroy();
  std::list<kit::BareBuffer> late;
  for (VkDeviceSize i = 0; i < 5000; ++i) {
    late.emplace_back(device, 12, kit::kBuildInput).bind(heap.memory, heap.offset + 256 * i);
  }
  first.indexBuffer = late.back().address;
  operation.record<ClusterRecord>(1).indexBuffer = late.front().address + 12;
  timeline.signal(1);
  timeline.wait(2);
  const Messages messages = program.take();
  EXPECT_ONLY(messages, "indexBuffer-parameter");
  EXPECT_SAYS(messages, "srcInfosArray[1]");
  EXPECT_EQ(program.script.waits, waits + 1);
}

TEST_F(Execution, HistoryHoldsAcrossQueues) {
  if (device.queues.size() < 2) GTEST_SKIP() << "The driver has one queue";
  Operation& clusters = program.clusters(kExplicit);
  const Operation& bottomLevel = program.bottomLevel(clusters);
  const kit::Commands consumer(device);
  for (const auto& [buffer, work] : {std::pair{&commands, &std::as_const(clusters)}, {&consumer, &bottomLevel}}) {
    buffer->begin();
    buffer->build(work->info);
    buffer->end();
  }
  clusters.storedCount() = 3;
  const Timeline timeline(device);
  timeline.submit(consumer, 1, 1);
  timeline.submit(commands, 0, 0);
  timeline.wait(2);
  EXPECT_ONLY(program.take(), "CLASP-object-missing");
  kit::check(vkDeviceWaitIdle(device.handle));
}

TEST_F(Execution, FindingsArriveByTheEndOfEveryKindOfWait) {
  first.clusterID = UINT32_MAX;
  record();
  const std::function<void(const Fence&)> waits[] = {
      [&](const Fence& fence) { kit::check(fence.wait()); },
      [&](const Fence& fence) {
        while (vkGetFenceStatus(device.handle, fence.handle) == VK_NOT_READY) continue;
      },
      [&](const Fence&) { kit::check(vkDeviceWaitIdle(device.handle)); }};
  for (const auto& wait : waits) {
    const Fence fence(device);
    kit::check(commands.submit(fence.handle));
    wait(fence);
    EXPECT_ONLY(program.take(), "10488");
  }
  const Timeline timeline(device);
  timeline.submit(commands, 0);
  for (uint64_t value = 0; value == 0;) kit::check(vkGetSemaphoreCounterValue(device.handle, timeline.handle, &value));
  EXPECT_ONLY(program.take(), "10488");
  kit::check(vkDeviceWaitIdle(device.handle));
}

TEST_F(Execution, FindingsArriveEvenIfTheProgramNeverWaits) {
  first.clusterID = UINT32_MAX;
  record();
  kit::check(commands.submit());
  Messages messages;
  while ((messages = program.take()).empty()) kit::check(vkQueueSubmit(device.queues[0], 0, nullptr, VK_NULL_HANDLE));
  EXPECT_ONLY(messages, "10488");
  kit::check(vkDeviceWaitIdle(device.handle));
}

TEST_F(Execution, ManyBadRecordsGiveAFewMessagesAndACount) {
  const Operation& many = program.clusters(kComputeSizes, {1'000'000, 1, 3});
  for (ClusterRecord& record : many.records.as<ClusterRecord>()) record.clusterID = UINT32_MAX;
  const Messages messages = program.run(many);
  EXPECT_ONLY(messages, "10488", "10488", "10488");
  EXPECT_SAYS(messages, "999997 more of the same");
}

TEST(WaitForAllCommands, StillChecks) {
  Program program({.settings = {{"wait_for_all_commands", "true"}}});
  const Operation& operation = program.clusters();
  EXPECT_SILENT(program.run(operation));
  operation.record<ClusterRecord>(0).indexType = 0;
  EXPECT_ONLY(program.run(operation), "10491");
}

}  // namespace
}  // namespace clasp::test
