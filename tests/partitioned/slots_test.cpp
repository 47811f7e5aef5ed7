// What a partitioned TLAS inherits: its source, its partitions' occupants, and its slots' BLAS.
#include <cmath>

#include "partitioned/fixture.h"
#include "support/scene.h"

namespace clasp::test {
namespace {

struct PartitionedSlots : testing::Test {
  PartitionedProgram program{partitionsAlone(), {.inPartition = 2, .inGlobal = 1}};
  PartitionedBuild& build = program.build;
};

TEST_F(PartitionedSlots, TheSourceMustBeAPartitionedTopLevel) {
  build.inPlace();
  const Messages messages = program.apply();
  EXPECT_ONLY(messages, "10560");
  EXPECT_FALSE(messages.at(0).isError());
  EXPECT_SILENT(program.run([&] {
    for (int half = 0; half < 3; ++half) {
      build.swapHalves();
      build.record(program.commands);
      program.commands.barrier();
    }
  }));
  build.inPlace();
  EXPECT_SILENT(
      program.run([&] { vkCmdFillBuffer(program.commands.handle, build.structures.handle, build.room + 256, 4, 0); }));
  EXPECT_SAYS(program.apply(), "which must be a partitioned TLAS");
  build.info.srcAccelerationStructureData = program.ordinary->address;
  EXPECT_ONLY(program.apply(), "10560");
}

TEST_F(PartitionedSlots, TheSourceHasTheSizeOfItsOwnBuild) {
  const kit::Buffer all(program.device, 4 * build.room, kit::kAnyUse);
  const auto buildFromStart = [&](VkDeviceAddress& other, VkDeviceSize offset) {
    build.info.srcAccelerationStructureData = 0;
    build.info.dstAccelerationStructureData = all.address;
    EXPECT_SILENT(program.apply());
    build.inPlace();
    build.info.dstAccelerationStructureData = build.structures.address;
    const Change change(other, all.address + offset);
    return program.apply();
  };
  EXPECT_SILENT(buildFromStart(build.info.scratchData, build.room));
  EXPECT_ONLY(buildFromStart(build.info.scratchData, build.room - 256), "10547");
  EXPECT_ONLY(buildFromStart(build.info.dstAccelerationStructureData, build.room - 256), "10549");
}

TEST_F(PartitionedSlots, CapacityIsJudgedOnceAllIsApplied) {
  EXPECT_SILENT(program.apply({.writes = {program.write(0), program.write(1), program.write(2, 1), program.write(3, 1),
                                          program.write(4, kGlobal)}}));
  build.inPlace();
  SlotWrite broken = program.write(6);
  broken.transform.matrix[2][3] = NAN;
  EXPECT_SILENT(program.apply({.writes = {program.write(0, 1), program.write(2, 0), {.instanceIndex = 5}, broken}}));
  build.swapHalves();
  const Messages messages = program.apply({.writes = {program.write(5, 1)}});
  EXPECT_ONLY(messages, "partition-full");
  EXPECT_SAYS(messages, "Partition 1 ends up with 3 instances");
  EXPECT_ONLY(program.apply({.writes = {program.write(5, kGlobal)}}), "partition-full");
  EXPECT_SILENT(program.apply({.writes = {program.write(5, 1), {.instanceIndex = 3}}}));
  build.info.input.partitionCount = 2;
  EXPECT_SILENT(program.apply({}));
  build.info.input.partitionCount = 1;
  EXPECT_ONLY(program.apply({.writes = {{.instanceIndex = 3}}}), "partition-dropped");
}

TEST_F(PartitionedSlots, AKeptSlotWhoseBottomLevelHasDied) {
  std::optional<GeneralStructure> doomed;
  const VkDeviceAddress address = program.makeBottomLevel(doomed);
  EXPECT_SILENT(program.apply({.writes = {slotWrite(5, address), slotWrite(6, address), program.write(0, 1)}}));
  build.inPlace();
  EXPECT_SILENT(program.run([&] { doomed->build(program.commands); }));
  Messages messages = program.apply({.updates = {{6, 0, address}}});
  EXPECT_ONLY(messages, "slot-stale");
  EXPECT_SAYS(messages, "keeps its old bounds");
  doomed.reset();
  messages = program.apply({.writes = {program.write(6)}});
  EXPECT_ONLY(messages, "slot-stale");
  EXPECT_SAYS(messages, "The BLAS of slot 5");
  EXPECT_SILENT(program.apply({}));
}

struct PartitionedClusters : testing::Test {
  PartitionedProgram program;
  PartitionedBuild& build = program.build;
  Operation& clusters = program.execute(program.clusters(kImplicit, {.clusters = 2}));
  Operation& bottomLevel = program.execute(program.bottomLevel(clusters));
};

TEST_F(PartitionedClusters, ASlotTakesOnlyABottomLevel) {
  const auto writeOf = [&](VkDeviceAddress address) { return program.apply({.writes = {slotWrite(0, address)}}); };
  EXPECT_SILENT(writeOf(bottomLevel.address(0)));
  EXPECT_ONLY(writeOf(clusters.address(0)), "slot-not-blas");
  EXPECT_ONLY(writeOf(program.ordinary->address + 128), "slot-not-blas");
  const Operation& misplaced = program.bottomLevel(clusters, kExplicit);
  const VkDeviceAddress odd = misplaced.addresses.as<VkDeviceAddress>()[0] += 128;
  misplaced.storedCount() = 1;
  EXPECT_FALSE(program.run(misplaced).empty());
  EXPECT_ONLY(writeOf(odd), "slot-invalid");
  Scene scene(program);
  EXPECT_SILENT(scene.build(bottomLevel.address(0)));
  EXPECT_ONLY(writeOf(scene.topLevel.address), "slot-invalid");
  program.execute(clusters);
  EXPECT_ONLY(writeOf(bottomLevel.address(0)), "slot-stale-clusters");
  program.execute(bottomLevel);
  EXPECT_SILENT(writeOf(bottomLevel.address(0)));
  clusters.objects->destroy();
  EXPECT_ONLY(writeOf(bottomLevel.address(0)), "slot-stale-clusters");
}

TEST_F(PartitionedClusters, OnlyAPipelineThatAllowsClustersMayTraceThem) {
  const kit::RayPipeline plain(program.device, kRayShaders, false);
  const kit::Buffer image(program.device, 4, kit::kStorage);
  const auto traceAfterWriting = [&](VkDeviceAddress address) {
    EXPECT_SILENT(program.apply({.writes = {slotWrite(0, address), program.write(1)}}));
    build.inPlace();
    return program.run([&] {
      plain.bind(program.commands);
      plain.push(program.commands, std::array{build.structures.address, image.address});
      plain.trace(program.commands, 1, 1);
    });
  };
  EXPECT_ONLY(traceAfterWriting(bottomLevel.address(0)), "10578", "checks-incomplete");
  EXPECT_SILENT(traceAfterWriting(0));
}

TEST_F(PartitionedClusters, AKeptSlotWithDeadClusters) {
  EXPECT_SILENT(
      program.apply({.writes = {slotWrite(3, bottomLevel.address(0)), slotWrite(4, bottomLevel.address(1))}}));
  build.inPlace();
  program.execute(clusters);
  const Messages messages = program.apply({.updates = {{4}}});
  EXPECT_ONLY(messages, "slot-stale");
  EXPECT_SAYS(messages, "A cluster of the BLAS in slot 3");
}

}  // namespace
}  // namespace clasp::test
