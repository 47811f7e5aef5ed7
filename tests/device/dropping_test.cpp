// drop_invalid_builds.
#include "support/program.h"

namespace clasp::test {
namespace {

struct Dropping : testing::Test {
  static bool wasBuilt(const Operation& operation) {
    return std::ranges::any_of(operation.objects->as<uint32_t>(), [](uint32_t word) { return word != 0; });
  }
  Program program{{.settings = {{"drop_invalid_builds", "true"}}}};
};

TEST(DroppingByDefault, IsOff) {
  Program program;
  const Operation& operation = program.clusters();
  operation.record<ClusterRecord>(1).indexType = 0;
  EXPECT_ONLY(program.run(operation), "10491");
  EXPECT_EQ(operation.size(0), 384U);
}

TEST_F(Dropping, ValidBuildsKeepTheirCount) {
  for (const bool indirect : {false, true}) {
    Operation& operation = program.clusters();
    operation.storedCount() = 3;
    if (indirect) operation.makeIndirect(kCount);
    EXPECT_SILENT(program.run(operation));
    EXPECT_EQ(operation.size(2), 384U);
    EXPECT_EQ(operation.size(3), 0U);
  }
}

TEST_F(Dropping, FatalFindingEmptiesOneExecution) {
  const Operation& operation = program.clusters();
  operation.record<ClusterRecord>(1).indexType = 0;
  operation.address(0) = kNowhere;
  const Messages messages = program.run(operation);
  EXPECT_ONLY(messages, "10491");
  EXPECT_SAYS(messages, "The build was dropped.");
  EXPECT_FALSE(wasBuilt(operation));
  EXPECT_EQ(operation.address(0), 0U);
  EXPECT_EQ(operation.storedCount(), 4U);

  operation.record<ClusterRecord>(1).indexType = 1;
  EXPECT_SILENT(program.resubmit());
  EXPECT_TRUE(wasBuilt(operation));
}

TEST_F(Dropping, HarmlessFindingDropsNothing) {
  const Operation& operation = program.clusters();
  operation.record<ClusterRecord>(1).clusterID = UINT32_MAX;
  EXPECT_ONLY(program.run(operation), "10488");
  EXPECT_TRUE(wasBuilt(operation));
}

TEST_F(Dropping, HostFindingKeepsTheBuildFromTheDriver) {
  Operation& operation = program.clusters();
  operation.info.scratchData = 0;
  EXPECT_ONLY(program.run(operation), "12321");
  EXPECT_EQ(program.script.builds, 0);
}

TEST_F(Dropping, BuildsThatUseADroppedOneAreDroppedToo) {
  for (const Mode mode : {kImplicit, kExplicit}) {
    const Operation& clusters = program.clusters(mode, {.clusters = 1});
    clusters.record<ClusterRecord>(0).indexType = 0;
    EXPECT_ONLY(program.run(clusters), "10491");
    const Operation& bottomLevel = program.bottomLevel(clusters, kImplicit, 1);
    EXPECT_ONLY(program.run(bottomLevel), mode == kImplicit ? "CLASP-reference-null" : "CLASP-reference-not-cluster");
    EXPECT_FALSE(wasBuilt(bottomLevel));
  }
}

}  // namespace
}  // namespace clasp::test
