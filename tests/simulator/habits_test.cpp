// What programs take for granted on an RTX card, and the simulator therefore provides.
#include <thread>

#include "base/spirv.h"
#include "support/program.h"
#include "support/semaphores.h"
#include "support/shaders.h"

namespace clasp::test {
namespace {

Choices simulatedWith(SettingValues settings = {}) {
  return {.simulator = std::move(settings), .layers = {kSimulator, kKhronos}};
}

TEST(Habits, BuffersThatAnAllocatorPacksAreAlignedTo256) {
  const Program program(simulatedWith());
  kit::BareBuffer first(program.device, 4, kit::kStorage);
  kit::BareBuffer second(program.device, 4, kit::kStorage);
  const kit::Memory memory(program.device, 4096, first.requirements.memoryTypeBits);
  first.bind(memory, 0);
  second.bind(memory, second.requirements.alignment);
  EXPECT_EQ((first.address | second.address) % 256, 0U);
}

TEST(Habits, EachQueryOfMemoryRequirementsHasTheChosenAlignment) {
  const Program program(simulatedWith({{"buffer_alignment", "2048"}}));
  const kit::BareBuffer buffer(program.device, 4, kit::kStorage);
  EXPECT_EQ(buffer.requirements.alignment, 2048U);
  const VkBufferMemoryRequirementsInfo2 made = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2, nullptr,
                                                buffer.handle};
  VkMemoryRequirements2 answer = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
  vkGetBufferMemoryRequirements2(program.device.handle, &made, &answer);
  EXPECT_EQ(std::exchange(answer.memoryRequirements.alignment, 0), 2048U);
  const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, 4, kit::kStorage};
  const VkDeviceBufferMemoryRequirements planned = {VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS, nullptr,
                                                    &info};
  vkGetDeviceBufferMemoryRequirements(program.device.handle, &planned, &answer);
  EXPECT_EQ(answer.memoryRequirements.alignment, 2048U);
}

TEST(Habits, ScratchOfABlasIsEnoughToInstantiateItsClusters) {
  Program program(simulatedWith());
  Operation& instantiation = program.any(kInstantiate, kExplicit);
  Operation& bottomLevel = program.any(kBottomLevel, kImplicit);
  const auto scratchOf = [&](const Operation& operation) {
    Sizes sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    EXPECT_SILENT(program.query(&operation.info.input, &sizes));
    return sizes.buildScratchSize;
  };
  bottomLevel.info.input.maxAccelerationStructureCount = 1;
  for (const uint32_t clusters : {1U, 463U, 1U << 20}) {
    instantiation.info.input.maxAccelerationStructureCount = clusters;
    bottomLevel.bottomLevel.maxTotalClusterCount = bottomLevel.bottomLevel.maxClusterCountPerAccelerationStructure =
        clusters;
    EXPECT_GE(scratchOf(bottomLevel), scratchOf(instantiation)) << clusters;
  }
}

TEST(Habits, ClusterIdNeedsNoCapability) {
  const kit::Spirv original = kRayShaders.closestHit;
  std::vector<uint32_t> bare(original.begin(), original.begin() + spirv::kHeaderWords);
  spirv::forEachInstruction(original, [&](const spirv::Instruction& instruction) {
    const std::string_view text(reinterpret_cast<const char*>(instruction.words.data()),
                                instruction.words.size_bytes());
    const bool capability = instruction.op() == spv::Op::OpCapability &&
                            instruction.has(1, spv::Capability::RayTracingClusterAccelerationStructureNV);
    if (!capability && !text.contains("SPV_NV_cluster")) bare.append_range(instruction.words);
  });
  ASSERT_LT(bare.size(), original.size());
  Program program(simulatedWith());
  const kit::RayPipeline pipeline(program.device, {kRayShaders.generation, kRayShaders.miss, bare}, true);
  EXPECT_SILENT(program.take());
}

TEST(Habits, MicromapRayFlagNeedsNoExtension) {
  Program program(simulatedWith());
  if (kit::offers(program.device.physical, VK_EXT_OPACITY_MICROMAP_EXTENSION_NAME)) GTEST_SKIP() << "It is real";
  std::vector<uint32_t> declarations = {2 << spv::WordCountShift | std::to_underlying(spv::Op::OpCapability),
                                        std::to_underlying(spv::Capability::RayTracingOpacityMicromapEXT),
                                        8 << spv::WordCountShift | std::to_underlying(spv::Op::OpExtension)};
  declarations.resize(10);
  std::string_view("SPV_EXT_opacity_micromap").copy(reinterpret_cast<char*>(&declarations[3]), 28);
  std::vector<uint32_t> code(kPokeShader.begin(), kPokeShader.end());
  code.insert_range(code.begin() + spirv::kHeaderWords, declarations);
  const kit::ComputePipeline pipeline(program.device, code);
  EXPECT_SILENT(program.take());
}

struct SecondQueue : testing::Test {
  SecondQueue() {
    for (const kit::Commands* commands : {&fill, &copy}) commands->begin();
    vkCmdFillBuffer(fill.handle, words.handle, 0, 4, 7);
    const VkBufferCopy region = {0, 4, 4};
    vkCmdCopyBuffer(copy.handle, words.handle, words.handle, 1, &region);
    for (const kit::Commands* commands : {&fill, &copy}) {
      commands->barrier();
      commands->end();
    }
  }
  ~SecondQueue() override { vkDeviceWaitIdle(device.handle); }

  Program program{simulatedWith()};
  const kit::Device& device = program.device;
  kit::Buffer words{device, 8, kit::kTransfer};
  kit::Commands fill{device};
  kit::Commands copy{device};
  Timeline timeline{device};
};

TEST_F(SecondQueue, HasItsOwnHandleNameAndLabels) {
  ASSERT_EQ(device.queues.size(), 2U);
  EXPECT_NE(device.queues[0], device.queues[1]);
  const VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, "upload"};
  for (const VkQueue queue : device.queues) {
    device.name(VK_OBJECT_TYPE_QUEUE, queue, "a queue");
    KIT_COMMAND(device, vkQueueBeginDebugUtilsLabelEXT)(queue, &label);
    KIT_INSTANCE_COMMAND(program.instance, vkQueueEndDebugUtilsLabelEXT)(queue);
  }
  kit::check(fill.submit(VK_NULL_HANDLE, 1));
  kit::check(vkQueueWaitIdle(device.queues[1]));
  EXPECT_EQ(words.as<uint32_t>()[0], 7U);
  EXPECT_SILENT(program.take());
}

TEST_F(SecondQueue, MayWaitForWhatTheOtherSubmitsLater) {
  timeline.submit(copy, 1, 0);
  timeline.submit(fill, 0, 1);
  timeline.wait(2);
  EXPECT_EQ(words.as<uint32_t>()[1], 7U);
}

TEST_F(SecondQueue, RunsWhileTheFirstWaitsForTheHost) {
  timeline.submit(copy, 1, 0);
  kit::check(fill.submit(VK_NULL_HANDLE, 1));
  kit::check(vkQueueWaitIdle(device.queues[1]));
  EXPECT_EQ(words.as<uint32_t>()[1], 0U);
  const std::jthread host([&] { timeline.signal(1); });
  kit::check(vkQueueWaitIdle(device.queues[0]));
  EXPECT_EQ(words.as<uint32_t>()[1], 7U);
}

TEST_F(SecondQueue, KeepsOrderThroughABinarySemaphoreAndAFence) {
  const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
  VkSemaphore binary = VK_NULL_HANDLE;
  kit::check(vkCreateSemaphore(device.handle, &info, nullptr, &binary));
  const Fence fence(device);
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const uint64_t one = 1;
  const VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 1, &one};
  const VkSubmitInfo first = {
      VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 1, &timeline.handle, &stage, 1, &fill.handle, 1, &binary};
  const VkSubmitInfo second = {VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 1, &binary, &stage, 1, &copy.handle};
  kit::check(vkQueueSubmit(device.queues[1], 1, &first, VK_NULL_HANDLE));
  kit::check(vkQueueSubmit(device.queues[0], 1, &second, fence.handle));
  EXPECT_EQ(vkGetFenceStatus(device.handle, fence.handle), VK_NOT_READY);
  timeline.signal(1);
  kit::check(fence.wait());
  EXPECT_EQ(words.as<uint32_t>()[1], 7U);
  vkDestroySemaphore(device.handle, binary, nullptr);
}

TEST(SecondQueueSetting, LeavesTheDriversQueues) {
  const Program program(simulatedWith({{"second_queue", "false"}}));
  const kit::Instance plain;
  EXPECT_EQ(program.device.queues.size(), kit::Device(plain, {.clusterExtension = false}).queues.size());
}

}  // namespace
}  // namespace clasp::test
