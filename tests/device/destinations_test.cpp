// Explicit destinations.
#include "support/program.h"

namespace clasp::test {
namespace {

struct Destinations : testing::Test {
  Program program;
  kit::Buffer pool{program.device, 1 << 16, kit::kAnyUse, "pool"};
};

TEST_F(Destinations, MustBeInStorageForObjects) {
  const kit::Buffer plain(program.device, 1 << 16, kit::kStorage);
  for (const Op op : kOps) {
    const Operation& operation = program.any(op, kExplicit);
    for (const VkDeviceAddress address : {VkDeviceAddress{0}, kNowhere, plain.address}) {
      operation.address(1) = address;
      EXPECT_ONLY(program.run(operation), "pCommandInfos-12382") << "opType " << op;
    }
  }
}

TEST_F(Destinations, OfEmptyRecordsAreJudgedToo) {
  Operation& clusters = program.clusters(kExplicit);
  clusters.record<ClusterRecord>(1).triangleCount = 0;
  EXPECT_SILENT(program.run(clusters));
  Operation& bottomLevel = program.bottomLevel(clusters, kExplicit);
  bottomLevel.record<BottomLevelRecord>(1).clusterReferencesCount = 0;
  for (const Operation* operation : {&bottomLevel, &clusters}) {
    EXPECT_SILENT(program.run(*operation));
    operation->address(1) = kNowhere;
    EXPECT_ONLY(program.run(*operation), "12382");
    operation->address(1) = 0;
    EXPECT_ONLY(program.run(*operation), "CLASP-destination-null");
  }
}

TEST_F(Destinations, HaveTheAlignmentOfTheirObjects) {
  const std::tuple<Op, uint32_t, const char*> cases[] = {{kCluster, 128, "input-12317"},
                                                         {kTemplate, 32, "input-12318"},
                                                         {kInstantiate, 128, "input-12319"},
                                                         {kBottomLevel, 256, "opMode-12316"},
                                                         {kMove, 128, "opMode-12316"}};
  for (const auto& [op, alignment, id] : cases) {
    const Operation& operation = program.any(op, kExplicit);
    operation.address(1) = pool.address + alignment / 2;
    EXPECT_ONLY(program.run(operation), id);
    operation.address(1) = pool.address + alignment;
    EXPECT_SILENT(program.run(operation));
  }
}

TEST_F(Destinations, MustHaveRoomForTheRealSize) {
  for (const auto& [op, alignment] :
       {std::pair{kCluster, 128U}, {kTemplate, 32U}, {kBottomLevel, 256U}, {kMove, 128U}}) {
    Operation& operation = program.any(op, kExplicit);
    const VkDeviceSize size = operation.objects->size / operation.length();
    operation.address(1) = pool.address + pool.size - size + alignment;
    EXPECT_ONLY(program.run(operation), "opMode-12314") << "opType " << op;
    operation.address(1) -= alignment;
    EXPECT_SILENT(program.run(operation));
  }
}

TEST_F(Destinations, MustBeDistinct) {
  const Operation& operation = program.clusters(kExplicit, {.clusters = 5000});
  EXPECT_SILENT(program.run(operation));
  operation.address(4321) = operation.address(17);
  const Messages messages = program.run(operation);
  EXPECT_ONLY(messages, "opMode-12315");
  EXPECT_SAYS(messages, "dstAddressesArray[4321]");
  EXPECT_SAYS(messages, "the same as element 17");
}

TEST_F(Destinations, MustNotOverlapEvenWithoutASizeArray) {
  for (const bool hasSizes : {true, false}) {
    Operation& operation = program.clusters(kExplicit);
    if (!hasSizes) operation.info.dstSizesArray = {};
    operation.address(2) -= 128;
    const Messages messages = program.run(operation);
    EXPECT_ONLY(messages, "opMode-12315");
    EXPECT_SAYS(messages, "dstAddressesArray[1]");
  }
}

TEST_F(Destinations, MustNotOverlapInAnyOrder) {
  for (const Op op : kOps) {
    for (const bool reversed : {false, true}) {
      const Operation& operation = program.any(op, kExplicit);
      const auto destinations = operation.addresses.as<VkDeviceAddress>();
      if (reversed) std::ranges::reverse(destinations);
      EXPECT_SILENT(program.run(operation));
      const bool isFine = op == kTemplate || op == kGetIndices;
      *std::ranges::max_element(destinations) -= op == kBottomLevel ? 256 : isFine ? 32 : 128;
      EXPECT_ONLY(program.run(operation), "opMode-12315") << "opType " << op << ", reversed " << reversed;
    }
  }
}

TEST_F(Destinations, MustNotOverlapScratch) {
  Operation& operation = program.clusters(kExplicit);
  operation.info.scratchData = pool.address + 1024;
  operation.address(0) = operation.info.scratchData - 384;
  operation.address(1) = operation.info.scratchData + operation.needs.buildScratchSize;
  EXPECT_SILENT(program.run(operation));
  operation.address(0) += 128;
  EXPECT_ONLY(program.run(operation), "dstAddressesArray-12302");
  operation.address(0) = operation.info.scratchData;
  operation.address(1) += 128;
  EXPECT_ONLY(program.run(operation), "dstAddressesArray-12302");
}

TEST(SilentDriver, ThatWritesNoSizesRaisesNoFalseAlarm) {
  Program program({.script = [](Script& script) { script.ignoresBuilds = true; }});
  const Operation& operation = program.clusters(kExplicit);
  std::ranges::fill(operation.sizes.as<uint32_t>(), 0x01010101);
  const Messages messages = program.run(operation);
  EXPECT_ONLY(messages, "CLASP-checks-incomplete");
  EXPECT_SAYS(messages, "no usable address or size");
  operation.address(3) = operation.address(0);
  operation.record<ClusterRecord>(1).indexType = 0;
  EXPECT_ONLY(program.run(operation), "12315", "10491");
}

}  // namespace
}  // namespace clasp::test
