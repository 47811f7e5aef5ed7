// Things that shipping programs do, which look like breaches of the specification and are not.
#include "support/program.h"

namespace clasp::test {
namespace {

struct CorrectHabits : testing::Test {
  Program program;
};

TEST_F(CorrectHabits, UnusedArraysAreAllZero) {
  Operation& operation = program.clusters();
  operation.info.dstAddressesArray = operation.info.dstSizesArray = {};
  EXPECT_SILENT(program.run(operation));
  operation.makeIndirect(kAddresses);
  operation.makeIndirect(kSizes);
  // The layer cannot lend its own arrays in place of ones that it doesn't know to be absent.
  const Messages messages = program.run(operation);
  EXPECT_ONLY(messages, "CLASP-checks-incomplete");
  EXPECT_EQ(messages.at(0).severity, VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT);
}

TEST_F(CorrectHabits, CountAddressOfZeroMeansTheMaximum) {
  Operation& operation = program.clusters();
  operation.info.srcInfosCount = 0;
  EXPECT_SILENT(program.run(operation));
  operation.record<ClusterRecord>(3).clusterID = UINT32_MAX;
  EXPECT_ONLY(program.run(operation), "10488");
}

TEST_F(CorrectHabits, RecordsPastTheCountAreJunk) {
  for (const Op op : kOps) {
    const Operation& operation = program.any(op, kExplicit);
    const auto bytes = operation.records.as<uint8_t>();
    std::ranges::fill(bytes.subspan(operation.info.srcInfosArray.stride), 0xEE);
    operation.address(1) = kNowhere;
    operation.storedCount() = 1;
    EXPECT_SILENT(program.run(operation));
    std::ranges::fill(bytes, 0xEE);
    operation.storedCount() = 0;
    EXPECT_SILENT(program.run(operation));
  }
}

TEST_F(CorrectHabits, EmptyClustersAndBottomLevels) {
  const Operation& clusters = program.clusters();
  clusters.record<ClusterRecord>(1) = {.indexBuffer = kNowhere};
  EXPECT_SILENT(program.run(clusters));
  const Operation& bottomLevel = program.bottomLevel(clusters);
  bottomLevel.record<BottomLevelRecord>(1) = {0, 3, kNowhere};
  EXPECT_SILENT(program.run(bottomLevel));
}

TEST_F(CorrectHabits, NoRoomForAnyRecordAndNoMemory) {
  Operation& operation = program.clusters();
  operation.info = {operation.info.sType, nullptr, operation.info.input};
  operation.info.input.maxAccelerationStructureCount = 0;
  EXPECT_SILENT(program.run(operation));
}

TEST_F(CorrectHabits, ReferenceStrideOfZeroMeansEight) {
  const Operation& operation = program.any(kBottomLevel, kImplicit);
  operation.record<BottomLevelRecord>(1).clusterReferencesStride = 0;
  EXPECT_SILENT(program.run(operation));
}

TEST_F(CorrectHabits, IndicesAreMeshGlobalAndVerticesPadded) {
  const Operation& operation = program.clusters();
  const kit::Buffer mesh(program.device, 1005 * 16 + 12, kit::kBuildInput);
  const kit::Buffer indices(program.device, std::vector<uint32_t>{7, 500, 1005, 500, 1005, 90}, kit::kBuildInput);
  operation.record<ClusterRecord>(0) = {.triangleCount = 2,
                                        .vertexCount = 4,
                                        .indexType = 4,
                                        .vertexBufferStride = 16,
                                        .indexBuffer = indices.address,
                                        .vertexBuffer = mesh.address};
  EXPECT_SILENT(program.run(operation));
}

TEST_F(CorrectHabits, UniqueGeometryCountOfZeroMeansOne) {
  Operation& operation = program.clusters();
  const kit::Buffer geometries(program.device, std::vector<uint32_t>(4), kit::kBuildInput);
  operation.record<ClusterRecord>(0).geometryIndexAndFlagsBuffer = geometries.address;
  operation.triangles.maxClusterUniqueGeometryCount = 0;
  EXPECT_SILENT(program.run(operation));
}

TEST_F(CorrectHabits, SizeArrayIsAbsentOrUninitialisedInExplicitMode) {
  Operation& operation = program.clusters(kExplicit);
  std::ranges::fill(operation.sizes.as<uint32_t>(), 0xDEADBEEF);
  EXPECT_SILENT(program.run(operation));
  operation.info.dstSizesArray = {};
  EXPECT_SILENT(program.run(operation));
}

TEST_F(CorrectHabits, MembersThatTheModeIgnoresHoldJunk) {
  Operation& placed = program.clusters(kExplicit);
  placed.info.dstImplicitData = kNowhere + 1;
  EXPECT_SILENT(program.run(placed));
  Operation& measured = program.clusters(kComputeSizes);
  measured.info.dstImplicitData = kNowhere + 1;
  measured.info.dstAddressesArray = {kNowhere + 1, 1, 1};
  measured.info.addressResolutionFlags = 1U << kImplicitData | 1U << kAddresses;
  EXPECT_SILENT(program.run(measured));
}

TEST_F(CorrectHabits, RegionSizesAreWrong) {
  Operation& operation = program.clusters();
  for (const VkDeviceSize size : {VkDeviceSize{0}, VkDeviceSize{1}, VkDeviceSize{VK_WHOLE_SIZE}}) {
    operation.info.srcInfosArray.size = operation.info.dstAddressesArray.size = operation.info.dstSizesArray.size =
        size;
    EXPECT_SILENT(program.run(operation));
  }
}

TEST_F(CorrectHabits, AddressesGoStraightIntoInstances) {
  Operation& operation = program.any(kBottomLevel, kImplicit);
  const kit::Buffer instances(program.device, std::vector<VkAccelerationStructureInstanceKHR>(2), kit::kStorage);
  operation.info.dstAddressesArray = {instances.address + 56, 64, 128};
  EXPECT_SILENT(program.run(operation));
  EXPECT_EQ(instances.as<VkAccelerationStructureInstanceKHR>()[0].accelerationStructureReference,
            operation.objects->address);
}

TEST_F(CorrectHabits, SizesWereQueriedForOtherInput) {
  Operation& operation = program.clusters(kImplicit, {.clusters = 64});
  operation.info.input.maxAccelerationStructureCount = operation.storedCount() = 2;
  operation.info.dstImplicitData += operation.objects->size / 2;
  operation.info.scratchData += operation.scratch->size - 256;
  EXPECT_SILENT(program.run(operation));
}

TEST_F(CorrectHabits, DestinationsArePackedByRealSize) {
  const Operation& clusters = program.clusters(kExplicit, {4, 64, 64});
  for (ClusterRecord& record : clusters.records.as<ClusterRecord>()) {
    record.triangleCount = 1;
    record.vertexCount = 3;
  }
  const kit::Buffer tight(program.device, 4 * VkDeviceSize{384}, kit::kObjects);
  for (size_t i = 0; i < 4; ++i) clusters.address(i) = tight.address + i * 384;
  EXPECT_SILENT(program.run(clusters));

  Operation& move = program.move(clusters);
  const kit::Buffer alsoTight(program.device, tight.size, kit::kObjects);
  move.info.dstImplicitData = alsoTight.address;
  EXPECT_SILENT(program.run(move));
}

TEST(CorrectScratch, IsZeroWhenNoneIsNeeded) {
  Program program({.script = [](Script& script) { script.needsNoScratch = true; }});
  Operation& operation = program.clusters(kComputeSizes);
  for (const VkDeviceAddress address : {VkDeviceAddress{0}, operation.records.address}) {
    operation.info.scratchData = address;
    EXPECT_SILENT(program.run(operation));
  }
}

TEST_F(CorrectHabits, DisjointBuildsHaveNoBarrierBetweenThem) {
  const Operation& first = program.clusters();
  const Operation& second = program.templates(kExplicit);
  EXPECT_SILENT(program.run([&] {
    program.commands.build(first.info);
    program.commands.build(second.info);
  }));
}

}  // namespace
}  // namespace clasp::test
