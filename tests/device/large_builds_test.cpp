// Builds with several records to a thread, where each thread goes by what it has learnt from its earlier ones.
#include <format>

#include "support/program.h"

namespace clasp::test {
namespace {

struct LargeBuilds : testing::Test {
  static constexpr uint32_t kRecords = 200'000;
  /// Not the first of its thread, on lavapipe or on a GPU.
  static constexpr uint32_t kLate = 100'000;
  static constexpr Shape kShape = {kRecords, 1, 3};
  static constexpr VkDeviceSize kVerticesBytes = VkDeviceSize{3} * Builders::kVertexBytes;

  Program program{{.settings = {{"device_memory_budget", "256"}}, .layers = kWithoutKhronos}};
};

TEST_F(LargeBuilds, EveryRecordIsJudgedOnce) {
  const Operation& clusters = program.clusters(kComputeSizes, kShape);
  for (ClusterRecord& record : clusters.records.as<ClusterRecord>())
    record.baseGeometryIndexAndGeometryFlags.reserved = 1;
  program.inbox.tolerated = {"CLASP-records-misread"};
  for (const uint32_t count : {127U, 129U, 16'383U, 16'384U, 16'385U, 163'841U, kRecords}) {
    clusters.storedCount() = count;
    EXPECT_SAYS(program.run(clusters), std::format("This command has {} more of the same", count - 3));
  }
}

TEST_F(LargeBuilds, ALateRecordReachesTheEndOfItsBuffers) {
  const Operation& clusters = program.clusters(kImplicit, kShape);
  auto& late = clusters.record<ClusterRecord>(kLate);
  late.indexBuffer = clusters.record<ClusterRecord>(kRecords - 1).indexBuffer;
  late.vertexBuffer = clusters.record<ClusterRecord>(kRecords - 1).vertexBuffer;
  EXPECT_SILENT(program.run(clusters));
  const auto runWith = [&](VkDeviceAddress& member, VkDeviceAddress value) {
    const Change change(member, value);
    return program.run(clusters);
  };
  EXPECT_ONLY(runWith(late.indexBuffer, late.indexBuffer + 1), "indices-overrun");
  EXPECT_ONLY(runWith(late.vertexBuffer, late.vertexBuffer + 4), "vertices-overrun");
  EXPECT_ONLY(runWith(late.vertexBuffer, late.vertexBuffer - 2), "input-misaligned");
  EXPECT_ONLY(runWith(late.vertexBuffer, kNowhere), "vertexBuffer-parameter");
}

TEST_F(LargeBuilds, ALateRecordReachesAnOutputInItsBuffer) {
  Operation& clusters = program.clusters(kImplicit, kShape);
  const kit::Buffer pool(program.device, 4096 + clusters.sizes.size, kit::kAnyUse);
  clusters.info.dstSizesArray.deviceAddress = pool.address + 4096;
  for (ClusterRecord& record : clusters.records.as<ClusterRecord>()) record.vertexBuffer = pool.address;
  clusters.record<ClusterRecord>(kLate).vertexBuffer += 4096 - kVerticesBytes;
  EXPECT_SILENT(program.run(clusters));
  clusters.record<ClusterRecord>(kLate).vertexBuffer += 4;
  EXPECT_ONLY(program.run(clusters), "output-overlap");
}

TEST_F(LargeBuilds, ALateRecordsVertexIsCopiedWithNoBarrier) {
  const Operation& clusters = program.clusters(kImplicit, kShape);
  const Messages messages = program.run([&] {
    vkCmdFillBuffer(program.commands.handle, clusters.vertices->handle, kLate * kVerticesBytes, 4, 0);
    program.commands.build(clusters.info);
  });
  EXPECT_ONLY(messages, "CLASP-barrier-missing");
}

TEST_F(LargeBuilds, ALateReferenceIsRepeatedOrGone) {
  const Operation& clusters = program.execute(program.clusters(kImplicit, kShape));
  Operation& other = program.execute(program.clusters());
  const Operation& bottomLevel = program.bottomLevel(clusters, kImplicit, 1);
  const auto runWith = [&](VkDeviceAddress reference) {
    const Change change(clusters.address(kLate), reference);
    return program.run(bottomLevel);
  };
  EXPECT_SILENT(runWith(other.address(0)));
  EXPECT_ONLY(runWith(clusters.address(7)), "10484");
  other.objects.reset();
  EXPECT_ONLY(runWith(other.address(0)), "CLASP-reference-invalid");
}

TEST_F(LargeBuilds, StructuresMayShareClusters) {
  const Operation& clusters = program.execute(program.clusters(kImplicit, kShape));
  for (const Mode mode : {kImplicit, kComputeSizes}) {
    const Operation& bottomLevels = program.bottomLevel(clusters, mode, kRecords / 16);
    const Change shared(clusters.address(kLate), clusters.address(kLate - 1));
    EXPECT_SILENT(program.run(bottomLevels));
    const Change repeated(clusters.address(kLate + 15), clusters.address(kLate));
    EXPECT_ONLY(program.run(bottomLevels), "10484");
  }
}

}  // namespace
}  // namespace clasp::test
