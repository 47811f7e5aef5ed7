// Sparse pools, of which only the parts that a build touches need memory.
#include "support/program.h"
#include "support/semaphores.h"

namespace clasp::test {
namespace {

struct Sparse : testing::Test {
  /// With `after`, the bind waits for the timeline to reach 1.
  void bindPage(VkDeviceSize index, VkDeviceMemory to, const Timeline* after = nullptr) const {
    const VkSparseMemoryBind bind = {index * page, page, to, to != VK_NULL_HANDLE ? index * page : 0};
    const VkSparseBufferMemoryBindInfo binds = {pool.handle, 1, &bind};
    const uint64_t one = 1;
    const VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 1, &one};
    VkBindSparseInfo info = {.sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .bufferBindCount = 1, .pBufferBinds = &binds};
    if (after != nullptr) info = {info.sType, &values, 1, &after->handle, 1, &binds};
    kit::check(vkQueueBindSparse(program.device.queues[0], 1, &info, VK_NULL_HANDLE));
    if (after == nullptr) kit::check(vkQueueWaitIdle(program.device.queues[0]));
  }

  Messages buildAt(VkDeviceSize offset) {
    cluster.address(0) = start + offset;
    return program.run(cluster);
  }

  Program program{{.device = {.coreFeatures = {.sparseBinding = VK_TRUE, .sparseResidencyBuffer = VK_TRUE}}}};
  kit::BareBuffer pool{program.device, 1 << 24, kit::kAnyUse,
                       VK_BUFFER_CREATE_SPARSE_BINDING_BIT | VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT};
  VkDeviceSize page = pool.requirements.alignment;
  VkDeviceAddress start = pool.queryAddress();
  kit::Memory memory{program.device, 4 * page, pool.requirements.memoryTypeBits, kit::Placement::kDeviceLocal};
  Operation& cluster = program.clusters(kExplicit, {.clusters = 1});
};

TEST_F(Sparse, OnlyTouchedPagesMustBeBound) {
  bindPage(1, memory.handle);
  EXPECT_SILENT(buildAt(2 * page - 384));
  const Messages messages = buildAt(0);
  EXPECT_ONLY(messages, "12382");
  EXPECT_SAYS(messages, "has no memory bound");
  EXPECT_ONLY(buildAt(2 * page - 256), "12382");
  bindPage(2, memory.handle);
  EXPECT_SILENT(buildAt(2 * page - 256));
}

TEST_F(Sparse, ImplicitDestinationNeedsMemoryOnlyWhereObjectsGo) {
  bindPage(0, memory.handle);
  Operation& operation = program.clusters();
  operation.info.dstImplicitData = start + page - 384;
  operation.storedCount() = 1;
  EXPECT_SILENT(program.run(operation));
  operation.storedCount() = 2;
  EXPECT_ONLY(program.run(operation), "12309");
}

TEST_F(Sparse, UnboundArgumentsAreReportedAndNeverRead) {
  cluster.record<ClusterRecord>(0).indexBuffer = start;
  EXPECT_ONLY(program.run(cluster), "indexBuffer-parameter");
  cluster.info.srcInfosArray.deviceAddress = start;
  EXPECT_ONLY(program.run(cluster), "12305");
}

TEST_F(Sparse, ObjectsGoWithTheirPage) {
  const Operation& bottomLevel = program.bottomLevel(cluster, kImplicit, 1);
  bindPage(0, memory.handle);
  EXPECT_SILENT(buildAt(0));
  EXPECT_SILENT(program.run(bottomLevel));
  bindPage(0, VK_NULL_HANDLE);
  EXPECT_ONLY(program.run(bottomLevel), "CLASP-reference-invalid");
  bindPage(0, memory.handle);
  EXPECT_ONLY(program.run(bottomLevel), "CLASP-reference-not-cluster");
  memory.free();
  EXPECT_ONLY(program.run(bottomLevel), "CLASP-reference-invalid");
}

TEST_F(Sparse, ObjectsGoWithAnyOfTheirPages) {
  const Operation& bottomLevel = program.bottomLevel(cluster, kImplicit, 1);
  const kit::Memory other(program.device, 4 * page, pool.requirements.memoryTypeBits, kit::Placement::kDeviceLocal);
  bindPage(0, memory.handle);
  for (const VkDeviceMemory replacement : {VkDeviceMemory{}, other.handle}) {
    bindPage(1, memory.handle);
    EXPECT_SILENT(buildAt(page - 128));
    bindPage(1, memory.handle);
    EXPECT_SILENT(program.run(bottomLevel));
    bindPage(1, replacement);
    const Messages messages = program.run(bottomLevel);
    EXPECT_ONLY(messages, "CLASP-reference-not-cluster");
    EXPECT_SAYS(messages, "freed or unbound");
  }
}

TEST_F(Sparse, QueuedUnbindRaisesNoFalseAlarmForEarlierWork) {
  bindPage(0, memory.handle);
  const Timeline gate(program.device);
  const Timeline unbinding(program.device);
  cluster.address(0) = start;
  program.commands.begin();
  program.commands.build(cluster.info);
  program.commands.end();
  gate.submit(program.commands, 1);
  bindPage(0, VK_NULL_HANDLE, &unbinding);
  gate.signal(1);
  gate.wait(2);
  EXPECT_ONLY(program.take(), "CLASP-checks-incomplete");
  unbinding.signal(1);
  kit::check(vkDeviceWaitIdle(program.device.handle));
  EXPECT_ONLY(buildAt(0), "12382");
}

}  // namespace
}  // namespace clasp::test
