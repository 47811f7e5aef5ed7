// One fault neither hides nor invents another, and the ledger recovers from what it could not see.
#include "support/program.h"

namespace clasp::test {
namespace {

struct Independence : testing::Test {
  Program program;
  kit::Buffer useless{program.device, 1 << 16, kit::kTransfer, "useless"};
};

TEST_F(Independence, AddressTableWithoutItsUsageStillFeedsTheLedger) {
  Operation& clusters = program.clusters(kImplicit, {.clusters = 2});
  const Operation& bottomLevel = program.bottomLevel(clusters, kImplicit, 1);
  clusters.info.dstAddressesArray.deviceAddress = bottomLevel.record<BottomLevelRecord>(0).clusterReferences =
      useless.address;
  EXPECT_ONLY(program.run(clusters), "12381");
  EXPECT_SILENT(program.run(bottomLevel));
  clusters.objects->destroy();
  kit::BareBuffer successor(program.device, clusters.objects->size, kit::kObjects);
  successor.bind(clusters.objects->memory, clusters.objects->offset);
  EXPECT_ONLY(program.run(bottomLevel), "CLASP-reference-not-cluster", "CLASP-reference-not-cluster");
}

TEST_F(Independence, CountWithoutItsUsageInventsNothing) {
  Operation& move = program.move(program.execute(program.clusters()));
  move.move.noMoveOverlap = VK_FALSE;
  useless.as<uint32_t>()[0] = 4;
  move.info.srcInfosCount = useless.address;
  EXPECT_ONLY(program.run(move), "12306");
  EXPECT_SILENT(program.run(program.bottomLevel(move)));
}

TEST_F(Independence, RecordsWithoutTheirUsageAreStillJudged) {
  Operation& clusters = program.clusters();
  clusters.record<ClusterRecord>(3).clusterID = UINT32_MAX;
  std::ranges::copy(clusters.records.as<ClusterRecord>(), useless.as<ClusterRecord>().begin());
  clusters.info.srcInfosArray.deviceAddress = useless.address;
  EXPECT_ONLY(program.run(clusters), "12305", "10488");
  // The host sees the usage, and only the device the overrun. The records that do fit are judged.
  useless.as<ClusterRecord>().back() = clusters.record<ClusterRecord>(3);
  clusters.info.srcInfosArray.deviceAddress = useless.address + useless.size - sizeof(ClusterRecord);
  EXPECT_ONLY(program.run(clusters), "12305", "10454", "10488");
}

TEST_F(Independence, ObjectsInMemoryWithoutItsUsageLiveAndDie) {
  for (const Mode mode : {kImplicit, kExplicit}) {
    Operation& cluster = program.clusters(mode, {.clusters = 1});
    cluster.info.dstImplicitData = cluster.address(0) = useless.address;
    EXPECT_ONLY(program.run(cluster), mode == kImplicit ? "12308" : "12382");
    const Operation& bottomLevel = program.bottomLevel(cluster, kImplicit, 1);
    EXPECT_SILENT(program.run(bottomLevel));
    EXPECT_SILENT(program.run([&] { vkCmdFillBuffer(program.commands.handle, useless.handle, 128, 4, 0); }));
    EXPECT_ONLY(program.run(bottomLevel), "CLASP-reference-not-cluster");
  }
}

struct Recovery : testing::Test {
  /// The layer cannot make the first pass of a build whose shader it cannot create.
  void recordUnseen(const Operation& operation) {
    program.commands.begin();
    program.script.callsUntilFailure = 1;
    program.commands.build(operation.info);
    ASSERT_EQ(program.script.callsUntilFailure, 0);
    EXPECT_ONLY(program.take(), "CLASP-checks-incomplete");
  }

  Messages refer(VkDeviceAddress address) {
    references.as<VkDeviceAddress>()[0] = address;
    return program.run(bottomLevel);
  }

  Recovery() { bottomLevel.record<BottomLevelRecord>(0) = {1, 8, references.address}; }

  Program program;
  Operation& templates = program.execute(program.templates());
  Operation& clusters = program.clusters(kImplicit, {.clusters = 2});
  Operation& bottomLevel = program.bottomLevel(clusters, kImplicit, 1);
  kit::Buffer references{program.device, 8, kit::kBuildInput};
  kit::Buffer pool{program.device, 1 << 22, kit::kObjects | kit::kTransfer};
};

TEST_F(Recovery, AnUnseenBuildThatNeverExecutesChangesNothing) {
  recordUnseen(clusters);
  program.commands.end();
  EXPECT_ONLY(refer(templates.address(0)), "CLASP-reference-not-cluster");
  EXPECT_ONLY(refer(clusters.objects->address), "CLASP-object-missing");
}

TEST_F(Recovery, DoubtIsConfinedToTheDestinationAndEndsWhenItIsWrittenAgain) {
  clusters.info.dstImplicitData = pool.address + (1 << 20);
  recordUnseen(clusters);
  program.commands.finish();
  const Messages messages = refer(clusters.address(1));
  EXPECT_ONLY(messages, "CLASP-checks-incomplete");
  EXPECT_SAYS(messages, "an unchecked command may have written");
  EXPECT_ONLY(refer(pool.address + (2 << 20)), "CLASP-object-missing");

  program.execute(clusters);
  EXPECT_SILENT(refer(clusters.address(1)));
  EXPECT_ONLY(refer(clusters.address(1) + 128), "CLASP-reference-not-cluster");
}

TEST_F(Recovery, DoubtOfEverythingSparesWhatIsBuiltAfterwards) {
  const Operation& anywhere = program.clusters(kExplicit);
  recordUnseen(anywhere);
  program.commands.finish();
  EXPECT_ONLY(refer(anywhere.address(0)), "CLASP-checks-incomplete");
  EXPECT_ONLY(refer(templates.address(0)), "CLASP-reference-not-cluster");
  program.execute(clusters);
  program.run([&] { vkCmdFillBuffer(program.commands.handle, clusters.objects->handle, 128, 4, 0); });
  EXPECT_ONLY(refer(clusters.address(0)), "CLASP-reference-not-cluster");
}

}  // namespace
}  // namespace clasp::test
