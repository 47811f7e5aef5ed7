#include "support/program.h"

namespace clasp::test {
namespace {

struct Moves : testing::Test {
  static constexpr VkDeviceSize kClusterBytes = 384;

  Program program;
  Operation& clusters = program.execute(program.clusters());
};

TEST_F(Moves, EveryKindOfObjectMovesTwice) {
  for (const Op op : {kCluster, kTemplate, kInstantiate, kBottomLevel}) {
    const Operation& first = program.move(program.execute(program.any(op, kImplicit)));
    EXPECT_SILENT(program.run(first));
    EXPECT_SILENT(program.run(program.move(first, kExplicit)));
  }
}

TEST_F(Moves, SourceMustBeAnObject) {
  const kit::Buffer empty(program.device, 1024, kit::kObjects);
  const Operation& move = program.move(clusters);
  auto& source = move.record<VkDeviceAddress>(1);
  source += 128;
  Messages messages = program.run(move);
  EXPECT_ONLY(messages, "srcAccelerationStructure-10483");
  EXPECT_TRUE(messages.at(0).isError());
  source = kNowhere;
  EXPECT_ONLY(program.run(move), "srcAccelerationStructure-parameter");
  // The program may have copied an object there.
  source = empty.address;
  messages = program.run(move);
  EXPECT_ONLY(messages, "srcAccelerationStructure-10483", "CLASP-checks-incomplete");
  EXPECT_FALSE(messages.at(0).isError());
}

TEST_F(Moves, TypeMustMatch) {
  Operation& move = program.move(clusters);
  move.storedCount() = 1;
  move.move.type = VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_TRIANGLE_CLUSTER_TEMPLATE_NV;
  move.allocate();
  EXPECT_ONLY(program.run(move), "CLASP-move-wrong-type");
}

TEST_F(Moves, BytesMovedAgainstTheInput) {
  Operation& move = program.move(clusters, kExplicit);
  ASSERT_EQ(move.move.maxMovedBytes, 4 * kClusterBytes);
  --move.move.maxMovedBytes;
  const Messages messages = program.run(move);
  EXPECT_ONLY(messages, "input-10469");
  EXPECT_SAYS(messages, "take 1536 bytes");
}

TEST_F(Moves, ImplicitDestinationMustHoldTheRealSizes) {
  Operation& move = program.move(clusters);
  move.info.dstImplicitData += kClusterBytes;
  move.storedCount() = 3;
  EXPECT_SILENT(program.run(move));
  move.storedCount() = 4;
  EXPECT_ONLY(program.run(move), "opMode-12311");
}

TEST_F(Moves, MayOverlapTheirSources) {
  Operation& compaction = program.move(clusters);
  compaction.info.srcInfosArray.deviceAddress += sizeof(VkDeviceAddress);
  compaction.storedCount() = 3;
  compaction.move.noMoveOverlap = VK_FALSE;
  compaction.info.dstImplicitData = clusters.objects->address;
  EXPECT_SILENT(program.run(compaction));

  const Operation& bottomLevel = program.bottomLevel(compaction, kImplicit, 1);
  bottomLevel.record<BottomLevelRecord>(0).clusterReferencesCount = 3;
  EXPECT_SILENT(program.run(bottomLevel));
}

TEST_F(Moves, MayNotOverlapTheirSourcesWhenTheySaySo) {
  for (const Mode mode : {kImplicit, kExplicit}) {
    for (const VkDeviceSize overlap : {0, 128}) {
      const Operation& sources = program.execute(program.clusters());
      Operation& move = program.move(sources, mode);
      move.storedCount() = 1;
      move.info.dstImplicitData = move.address(0) = sources.address(1) - overlap;
      const Messages messages = program.run(move);
      EXPECT_TRUE(overlap == 0 ? areOnly(messages, {}) : areOnly(messages, {"CLASP-move-overlap"}));
    }
  }
}

TEST_F(Moves, OnlyOverlapClobbersASource) {
  Operation& move = program.move(clusters, kExplicit);
  const Operation& bottomLevel = program.bottomLevel(clusters);
  move.storedCount() = 1;
  for (const VkBool32 noOverlap : {VK_TRUE, VK_FALSE}) {
    move.move.noMoveOverlap = noOverlap;
    program.execute(move);
    EXPECT_SILENT(program.run(bottomLevel));
  }
  move.record<VkDeviceAddress>(0) = clusters.address(3);
  move.address(0) = clusters.address(3) - 128;
  program.execute(move);
  const Messages messages = program.run(bottomLevel);
  EXPECT_ONLY(messages, "CLASP-reference-not-cluster", "CLASP-reference-not-cluster");
  EXPECT_SAYS(messages, "from move #");
}

TEST_F(Moves, MayUpdateTheirOwnRecords) {
  Operation& move = program.move(clusters);
  move.info.dstAddressesArray = move.info.srcInfosArray;
  EXPECT_ONLY(program.run(move), "12381");
  EXPECT_EQ(move.record<VkDeviceAddress>(0), move.objects->address);
}

}  // namespace
}  // namespace clasp::test
