// What a command writes, against everything else that it uses.
#include "support/program.h"

namespace clasp::test {
namespace {

struct Overlaps : testing::Test {
  Program program;
  kit::Buffer pool{program.device, 1 << 16, kit::kAnyUse, "pool"};
};

TEST_F(Overlaps, OutputArraysMayInterleaveButNotCoincide) {
  for (const bool indirect : {false, true}) {
    const auto runWith = [&](VkDeviceSize sizesOffset, VkDeviceSize sizesStride) {
      Operation& operation = program.clusters();
      operation.info.dstAddressesArray = {pool.address, 16};
      operation.info.dstSizesArray = {pool.address + sizesOffset, sizesStride};
      if (indirect) operation.makeIndirect(kSizes);
      // What the layer reads back from arrays that clash may be junk.
      program.inbox.tolerated = {"CLASP-checks-incomplete"};
      return program.run(operation);
    };
    EXPECT_SILENT(runWith(8, 16));
    EXPECT_SILENT(runWith(12, 32));
    EXPECT_ONLY(runWith(0, 16), "CLASP-output-overlap");
    EXPECT_ONLY(runWith(8, 20), "CLASP-output-overlap");
  }
}

TEST_F(Overlaps, AddressTableInsideTheImplicitDestination) {
  Operation& operation = program.clusters();
  operation.info.dstImplicitData = pool.address;
  operation.info.dstAddressesArray.deviceAddress = pool.address + operation.needs.accelerationStructureSize;
  EXPECT_SILENT(program.run(operation));
  operation.info.dstAddressesArray.deviceAddress -= 8;
  const Messages messages = program.run(operation);
  EXPECT_ONLY(messages, "CLASP-output-overlap");
  EXPECT_SAYS(messages, "overlap the memory at pCommandInfos->dstImplicitData");
}

TEST_F(Overlaps, CountOrPointerSlotUnderAnOutputArray) {
  Operation& operation = program.clusters();
  operation.info.dstSizesArray.deviceAddress = pool.address;
  pool.as<uint32_t>()[3] = pool.as<uint32_t>()[4] = 4;
  operation.info.srcInfosCount = pool.address + 16;
  EXPECT_SILENT(program.run(operation));
  operation.info.srcInfosCount -= 4;
  pool.as<uint32_t>()[3] = 4;
  EXPECT_ONLY(program.run(operation), "CLASP-output-overlap");

  pool.as<VkDeviceAddress>()[1] = operation.count.address;
  operation.info.srcInfosCount = pool.address + 8;
  operation.info.addressResolutionFlags = 1U << kCount;
  EXPECT_ONLY(program.run(operation), "CLASP-output-overlap");
}

TEST_F(Overlaps, BottomLevelOverItsOwnClusters) {
  for (const Mode mode : {kImplicit, kExplicit}) {
    Operation& cluster = program.clusters(kExplicit, {.clusters = 1});
    cluster.address(0) = pool.address + 8192;
    Operation& bottomLevel = program.bottomLevel(program.execute(cluster), mode, 1);
    const VkDeviceAddress clear = cluster.address(0) - bottomLevel.needs.accelerationStructureSize;
    bottomLevel.info.dstImplicitData = bottomLevel.address(0) = clear;
    EXPECT_SILENT(program.run(bottomLevel));
    bottomLevel.info.dstImplicitData = bottomLevel.address(0) = clear + 256;
    EXPECT_ONLY(program.run(bottomLevel), "CLASP-output-overlap");
  }
}

TEST_F(Overlaps, ClustersOverTheirOwnVerticesOrIndices) {
  for (const Mode mode : {kImplicit, kExplicit}) {
    for (const auto input : {&ClusterRecord::vertexBuffer, &ClusterRecord::indexBuffer}) {
      Operation& operation = program.clusters(mode, {.clusters = 2});
      std::ranges::fill(pool.as<uint8_t>(), 0);
      operation.info.dstImplicitData = operation.address(0) = pool.address;
      operation.address(1) = pool.address + 384;
      operation.record<ClusterRecord>(0).*input = pool.address + 768;
      EXPECT_SILENT(program.run(operation));
      operation.record<ClusterRecord>(0).*input -= 4;
      EXPECT_ONLY(program.run(operation), "CLASP-output-overlap");
    }
  }
}

TEST_F(Overlaps, ExplicitDestinationOverTheRecords) {
  Operation& operation = program.clusters(kExplicit, {.clusters = 1});
  operation.address(0) = pool.address;
  for (const VkDeviceSize offset : {384, 320}) {
    std::memcpy(pool.as<std::byte>().data() + offset, &operation.record<ClusterRecord>(0), sizeof(ClusterRecord));
    operation.info.srcInfosArray.deviceAddress = pool.address + offset;
    const Messages messages = program.run(operation);
    EXPECT_TRUE(offset == 384 ? areOnly(messages, {}) : areOnly(messages, {"CLASP-output-overlap"}));
  }
}

TEST_F(Overlaps, StridedReferencesMayHaveOutputsInTheirGaps) {
  const Operation& clusters = program.execute(program.clusters(kImplicit, {.clusters = 2}));
  Operation& bottomLevel = program.bottomLevel(clusters, kImplicit, 1);
  pool.as<VkDeviceAddress>()[0] = clusters.address(0);
  pool.as<VkDeviceAddress>()[2] = clusters.address(1);
  bottomLevel.record<BottomLevelRecord>(0) = {2, 16, pool.address};
  bottomLevel.info.dstAddressesArray.deviceAddress = pool.address + 8;
  EXPECT_SILENT(program.run(bottomLevel));
  bottomLevel.info.dstAddressesArray.deviceAddress += 8;
  EXPECT_ONLY(program.run(bottomLevel), "CLASP-output-overlap");
}

}  // namespace
}  // namespace clasp::test
