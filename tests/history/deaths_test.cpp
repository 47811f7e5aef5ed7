// Every way that an object dies, and what the message blames.
#include "support/scene.h"

namespace clasp::test {
namespace {

struct Deaths : testing::Test {
  static constexpr VkDeviceSize kPlace = 4096;
  static constexpr VkDeviceSize kClusterBytes = 384;

  Deaths() { rebuild(); }

  void rebuild() {
    cluster.address(0) = pool.address + kPlace;
    EXPECT_SILENT(program.run(cluster));
    EXPECT_SILENT(use());
  }

  Messages use() { return program.run(bottomLevel); }

  void expectKilledBy(const char* killer) {
    const Messages messages = use();
    EXPECT_ONLY(messages, "CLASP-reference-not-cluster");
    EXPECT_SAYS(messages, killer);
    EXPECT_TRUE(!messages.empty() && messages[0].isError());
  }

  void fill(VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size) {
    EXPECT_SILENT(program.run([&] { vkCmdFillBuffer(commands.handle, buffer, offset, size, 0); }));
  }

  void copy(VkDeviceSize from, VkDeviceSize to, VkDeviceSize size) {
    const VkBufferCopy region = {from, to, size};
    EXPECT_SILENT(program.run([&] { vkCmdCopyBuffer(commands.handle, pool.handle, pool.handle, 1, &region); }));
  }

  Program program;
  const kit::Commands& commands = program.commands;
  kit::Buffer pool{program.device, 1 << 20, kit::kAnyUse, "pool"};
  Operation& cluster = program.clusters(kExplicit, {.clusters = 1});
  Operation& bottomLevel = program.bottomLevel(cluster, kImplicit, 1);
};

TEST_F(Deaths, ByAFillOfAnyOfItsBytesAndNoOthers) {
  fill(pool.handle, 0, kPlace);
  fill(pool.handle, kPlace + kClusterBytes, VK_WHOLE_SIZE);
  EXPECT_SILENT(use());
  for (const VkDeviceSize offset : {VkDeviceSize{0}, VkDeviceSize{200}, kClusterBytes - 4}) {
    fill(pool.handle, kPlace + offset, 4);
    expectKilledBy("overwritten by vkCmdFillBuffer");
    rebuild();
  }
  fill(pool.handle, 0, VK_WHOLE_SIZE);
  expectKilledBy("384-byte cluster from cluster build #");
}

TEST_F(Deaths, ByATransferInTheOrderOfTheCommandBuffer) {
  const auto clear = [&] {
    commands.beginLabel("clear the pool");
    vkCmdUpdateBuffer(commands.handle, pool.handle, kPlace + 128, 4, "junk");
    commands.endLabel();
    commands.barrier();
  };
  const auto build = [&](const Operation& operation) {
    commands.build(operation.info);
    commands.barrier();
  };
  EXPECT_SILENT(program.run([&] { clear(), build(cluster), build(bottomLevel), clear(); }));
  EXPECT_SILENT(program.resubmit());
  const Messages messages = program.run([&] { build(cluster), clear(), build(bottomLevel); });
  EXPECT_ONLY(messages, "CLASP-reference-not-cluster");
  EXPECT_SAYS(messages, "vkCmdUpdateBuffer #3 \"clear the pool\"");
}

TEST_F(Deaths, NotByATransferThatIsNeverSubmitted) {
  commands.begin();
  vkCmdFillBuffer(commands.handle, pool.handle, 0, VK_WHOLE_SIZE, 0);
  commands.end();
  EXPECT_SILENT(use());
}

TEST_F(Deaths, ByATransferInASecondaryOrThroughAnAliasWithNoAddress) {
  const VkBufferUsageFlags2CreateInfo usage = {VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO, nullptr,
                                               kit::kTransfer};
  program.inbox.tolerated = {"VkBufferUsageFlags2CreateInfo-Extension"};
  const kit::BareBuffer alias(program.device, 2 * kPlace, kit::kTransfer, 0, &usage);
  kit::check(vkBindBufferMemory(program.device.handle, alias.handle, pool.memory.handle, pool.offset + 1024));
  const kit::Commands secondary(program.device, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  secondary.begin();
  vkCmdFillBuffer(secondary.handle, alias.handle, kPlace - 1024 + 256, 4, 0);
  secondary.end();
  EXPECT_SILENT(program.run([&] { vkCmdExecuteCommands(commands.handle, 1, &secondary.handle); }));
  expectKilledBy("vkCmdFillBuffer");
}

TEST_F(Deaths, ByAQueueWithoutComputeIsCountedAndSeenInTheFirstBytes) {
  const kit::Commands transfer(program.device, VK_COMMAND_BUFFER_LEVEL_PRIMARY, Script::kTransferFamily);
  transfer.begin();
  vkCmdFillBuffer(transfer.handle, pool.handle, kPlace, 64, 0);
  transfer.finish();
  const Messages messages = program.take();
  EXPECT_ONLY(messages, "CLASP-checks-incomplete");
  EXPECT_SAYS(messages, "queue without compute");
  expectKilledBy("the host, a shader or a transfer queue");
}

TEST_F(Deaths, ByALaterBuildsScratch) {
  for (const Mode mode : {kImplicit, kComputeSizes}) {
    Operation& other = program.clusters(mode);
    other.info.scratchData = pool.address + kPlace - other.needs.buildScratchSize;
    EXPECT_SILENT(program.run(other));
    EXPECT_SILENT(use());
    other.info.scratchData = pool.address + kPlace + 256;
    EXPECT_SILENT(program.run(other));
    expectKilledBy("overwritten by the scratch memory of cluster build #");
    rebuild();
  }
}

TEST_F(Deaths, ByALaterBuildsOutputArrayButNotItsGaps) {
  Operation& other = program.clusters(kImplicit, {.clusters = 2});
  other.info.dstSizesArray = {pool.address + kPlace - 4, kClusterBytes + 4};
  EXPECT_SILENT(program.run(other));
  EXPECT_SILENT(use());
  other.info.dstSizesArray.stride -= 4;
  EXPECT_SILENT(program.run(other));
  expectKilledBy("an output array of cluster build #");
}

TEST_F(Deaths, ByTemplateIndices) {
  const Operation& indices =
      program.templateIndices(program.execute(program.templates(kImplicit, {.clusters = 1})), kExplicit);
  indices.address(0) = pool.address + kPlace + 100;
  EXPECT_SILENT(program.run(indices));
  expectKilledBy("overwritten by index request #");
}

TEST_F(Deaths, ByAnOrdinaryStructure) {
  const OrdinaryTriangle ordinary(program.device);
  const Handle over(program.device, pool, kPlace + 256, 1 << 16);
  const VkCopyAccelerationStructureInfoKHR info = {VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, nullptr,
                                                   ordinary.structure.handle, over.handle};
  EXPECT_SILENT(use());
  EXPECT_SILENT(
      program.run([&] { KIT_COMMAND(program.device, vkCmdCopyAccelerationStructureKHR)(commands.handle, &info); }));
  expectKilledBy("vkCmdCopyAccelerationStructureKHR");
  EXPECT_SILENT(Scene(program).build(pool.address + kPlace + 256));
}

TEST_F(Deaths, WithItsBufferWhateverTakesItsPlace) {
  for (const VkBufferUsageFlags usage : {VkBufferUsageFlags{VK_BUFFER_USAGE_VERTEX_BUFFER_BIT}, kit::kAnyUse}) {
    pool.destroy();
    kit::BareBuffer successor(program.device, pool.size, usage);
    successor.bind(pool.memory, pool.offset);
    expectKilledBy("freed or unbound (the last buffer released there was VkBuffer");
    std::ranges::fill(pool.as<float>(), 0.5F);
    expectKilledBy("freed or unbound");
  }
}

TEST_F(Deaths, OnlyWhereNoAliasCoversIt) {
  Operation& second = program.clusters(kExplicit, {.clusters = 1});
  second.address(0) = pool.address + 16 * kPlace;
  program.execute(second);
  kit::Buffer(program.device, 1, kit::kObjects).destroy();
  kit::BareBuffer part(program.device, 2 * kPlace, kit::kAnyUse);
  part.bind(pool.memory, pool.offset + kPlace);
  pool.destroy();
  kit::BareBuffer whole(program.device, pool.size, kit::kAnyUse);
  whole.bind(pool.memory, pool.offset);
  part.destroy();
  EXPECT_SILENT(use());
  cluster.address(0) = second.address(0);
  expectKilledBy("freed or unbound");
}

TEST_F(Deaths, ACopyIsNoDeadObject) {
  program.inbox.tolerated = {"CLASP-checks-incomplete"};
  Operation& large = program.clusters(kExplicit, {1, 62, 64});
  large.record<ClusterRecord>(0).clusterID = 7;
  large.address(0) = pool.address;
  program.execute(large);
  std::copy_n(pool.as<std::byte>().begin() + kPlace, kClusterBytes, pool.as<std::byte>().begin() + 512);
  cluster.address(0) = pool.address + 512;
  EXPECT_SILENT(use());

  // Saved and put back, so that the bytes are the dead object's own.
  cluster.address(0) = pool.address + kPlace;
  copy(kPlace, 2 * kPlace, kClusterBytes);
  fill(pool.handle, kPlace, kClusterBytes);
  copy(2 * kPlace, kPlace, kClusterBytes);
  EXPECT_SILENT(use());
}

TEST_F(Deaths, OfALargeObjectFarFromItsStart) {
  const Operation& many = program.execute(program.clusters(kImplicit, {60'000, 1, 3}));
  const Operation& large = program.execute(program.bottomLevel(many, kImplicit, 1));
  ASSERT_GT(large.size(0), 3U << 20);
  Scene scene(program);
  EXPECT_SILENT(scene.build(large.address(0)));
  fill(large.objects->handle, large.size(0) - 4, 4);
  EXPECT_ONLY(scene.build(large.address(0)), "CLASP-instance-not-blas");
}

}  // namespace
}  // namespace clasp::test
