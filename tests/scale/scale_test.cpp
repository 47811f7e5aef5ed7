// Default settings at an engine's sizes. CLASP_TEST_FULL_SCALE=1 gives the manual's figures; without it, about a tenth.
#include <unistd.h>

#include <fstream>

#include "base/os/os.h"
#include "support/scene.h"

namespace clasp::test {
namespace {

uint32_t scaled(uint32_t full, uint32_t quick) {
  return os::environment("CLASP_TEST_FULL_SCALE") == "1" ? full : quick;
}

int64_t addressSpaceBytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

const Choices kDefaults = {.settings = {{"device_memory_budget", ""}}, .layers = kWithoutKhronos};

TEST(Scale, TakesLittleMemoryUntilBuildsNeedMore) {
  Program program(kDefaults);
  EXPECT_LT(program.script.deviceBytes, 2 << 20);
  const kit::Buffer pool(program.device, 1 << 30, kit::kObjects, "pool", kit::Placement::kDeviceLocal);
  const Operation& clusters = program.clusters(kExplicit, {.clusters = 100});
  const Operation& bottomLevel = program.bottomLevel(clusters);
  const int64_t before = program.script.deviceBytes;
  EXPECT_SILENT(program.run(clusters));
  EXPECT_SILENT(program.run(bottomLevel));
  EXPECT_LT(program.script.deviceBytes - before, 14 << 20);
}

TEST(Scale, MillionsOfLiveObjectsAndEveryBadReferenceAmongThem) {
  constexpr uint32_t kBatch = 1'000'000;
  constexpr uint32_t kBad = 1000;
  const uint32_t batches = scaled(20, 2);
  Program program(kDefaults);
  Operation& clusters = program.clusters(kImplicit, {kBatch, 1, 3});
  const VkDeviceSize each = clusters.needs.accelerationStructureSize;
  std::list<kit::Buffer> pools;
  // All in one submit, so that the layer learns nothing between them.
  EXPECT_SILENT(program.run([&] {
    for (uint32_t batch = 0; batch < batches; ++batch) {
      clusters.info.dstImplicitData =
          pools.emplace_back(program.device, each, kit::kObjects, "pool", kit::Placement::kDeviceLocal).address;
      program.commands.build(clusters.info);
      program.commands.barrier();
    }
  }));

  const Operation& bottomLevel = program.bottomLevel(clusters, kImplicit, 1);
  const auto references = clusters.addresses.as<VkDeviceAddress>();
  for (uint32_t i = 0; i < kBatch; ++i)
    references[i] = std::next(pools.begin(), i % batches)->address + each / kBatch * i;
  EXPECT_SILENT(program.run(bottomLevel));
  for (uint32_t i = 0; i < kBad; ++i) references[size_t{i} * (kBatch / kBad - 1)] += 128;
  const Messages messages = program.run(bottomLevel);
  EXPECT_ONLY(messages, "reference-not-cluster", "reference-not-cluster", "reference-not-cluster");
  EXPECT_SAYS(messages, "997 more");
}

TEST(Scale, AMillionClustersMoved) {
  Program program(kDefaults);
  const Operation& move = program.move(program.execute(program.clusters(kImplicit, {1'000'000, 1, 3})));
  EXPECT_SILENT(program.run(move));
  EXPECT_SILENT(program.run(program.bottomLevel(move, kImplicit, 1000)));
}

TEST(Scale, HugeDeclaredMaximaInManyCommandBuffers) {
  Program program(kDefaults);
  const Operation& clusters = program.execute(program.clusters(kImplicit, {.clusters = 8}));
  Operation& bottomLevel = program.bottomLevel(clusters, kImplicit, 1);
  bottomLevel.bottomLevel.maxClusterCountPerAccelerationStructure = bottomLevel.bottomLevel.maxTotalClusterCount =
      1U << 24;
  program.query(&bottomLevel.info.input, &bottomLevel.needs);
  const auto reserve = [&](std::optional<kit::Buffer>& buffer, VkDeviceSize bytes, VkBufferUsageFlags usage) {
    return buffer.emplace(program.device, bytes, usage, nullptr, kit::Placement::kDeviceLocal).address;
  };
  bottomLevel.info.scratchData = reserve(bottomLevel.scratch, bottomLevel.needs.buildScratchSize, kit::kStorage);
  bottomLevel.info.dstImplicitData =
      reserve(bottomLevel.objects, bottomLevel.needs.accelerationStructureSize, kit::kObjects);

  std::list<kit::Commands> buffers;
  int64_t settled = 0;
  for (int i = 0; i < 64; ++i) {
    const kit::Commands& commands = buffers.emplace_back(program.device);
    commands.begin();
    commands.build(bottomLevel.info);
    commands.finish();
    if (i == 2) settled = program.script.deviceBytes;
  }
  EXPECT_LT(program.script.deviceBytes - settled, 1 << 20);
  for (const kit::Commands& commands : buffers) kit::check(commands.submit());
  kit::check(vkDeviceWaitIdle(program.device.handle));
  EXPECT_SILENT(program.take());
  clusters.address(5) = kNowhere;
  EXPECT_ONLY(program.run(bottomLevel), "CLASP-reference-invalid");
}

TEST(Scale, ReferencesOutliveMillionsOfOthers) {
  Program program(kDefaults);
  Operation& clusters = program.execute(program.clusters(kImplicit, {.clusters = 1}));
  const Operation& old = program.execute(program.bottomLevel(clusters, kImplicit, 1));
  const Operation& others =
      program.bottomLevel(program.execute(program.clusters(kImplicit, {500'000, 1, 3})), kImplicit, 500);
  for (uint32_t i = 0; i < scaled(20, 9); ++i) EXPECT_SILENT(program.run(others));
  program.execute(clusters);
  EXPECT_ONLY(Scene(program).build(old.address(0)), "CLASP-instance-stale-clusters");
}

TEST(Scale, StreamingWithFlatMemoryAndAFaultAtTheEnd) {
  constexpr uint32_t kSlots = 997;
  constexpr uint32_t kEach = 8;
  Program program(kDefaults);
  const kit::Buffer pool(program.device, VkDeviceSize{kSlots} * kEach * 384, kit::kObjects);
  Operation& clusters =
      program.instantiation(program.execute(program.templates(kImplicit, {.clusters = kEach})), kExplicit);
  const Operation& bottomLevel = program.bottomLevel(clusters, kImplicit, 1);
  int64_t settled = 0;
  for (uint32_t frame = 0; frame < scaled(100'000, 3000); ++frame) {
    for (uint32_t i = 0; i < kEach; ++i)
      clusters.address(i) = pool.address + VkDeviceSize{frame % kSlots * kEach + i} * 384;
    ASSERT_TRUE(areOnly(program.run([&] {
      program.commands.build(clusters.info);
      program.commands.barrier();
      program.commands.build(bottomLevel.info);
    }),
                        {}))
        << "frame " << frame;
    if (frame == kSlots) settled = program.script.deviceBytes;
  }
  EXPECT_EQ(program.script.deviceBytes, settled);
  clusters.address(0) += 128;
  EXPECT_ONLY(program.run(bottomLevel), "CLASP-reference-not-cluster");
}

TEST(Scale, PoolsAtEverNewAddressesKeepTheLedgerFlat) {
  Program program(kDefaults);
  Operation& clusters = program.clusters(kImplicit, {20'000, 1, 3});
  const Operation& bottomLevel = program.bottomLevel(clusters);
  const VkDeviceSize each = clusters.needs.accelerationStructureSize;
  kit::Buffer heap(program.device, 40 * each, kit::kObjects, nullptr, kit::Placement::kDeviceLocal);
  heap.destroy();
  int64_t settled = 0;
  for (VkDeviceSize turn = 0; turn < 40; ++turn) {
    kit::BareBuffer pool(program.device, each, kit::kObjects);
    pool.bind(heap.memory, heap.offset + turn * each);
    clusters.info.dstImplicitData = pool.address;
    ASSERT_TRUE(areOnly(program.run(clusters), {}));
    ASSERT_TRUE(areOnly(program.run(bottomLevel), {}));
    if (turn == 10) settled = program.script.deviceBytes;
  }
  EXPECT_EQ(program.script.deviceBytes, settled);
}

TEST(Scale, BuildsOverTheBudgetTakeNoMoreMemory) {
  Program program({.settings = {{"device_memory_budget", "8"}},
                   .simulator = {{"execute_builds", "false"}},
                   .layers = kWithoutKhronos});
  const Operation& operation = program.clusters();
  program.commands.begin();
  for (int i = 0; i < 20'000; ++i) program.commands.build(operation.info);
  EXPECT_ONLY(program.take(), "CLASP-checks-incomplete");
  const int64_t before = addressSpaceBytes();
  for (int i = 0; i < 200'000; ++i) program.commands.build(operation.info);
  EXPECT_LT(addressSpaceBytes() - before, 1 << 20);
  program.commands.end();
}

}  // namespace
}  // namespace clasp::test
