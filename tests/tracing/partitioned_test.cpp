// Partitioned TLAS against ordinary ones of the same instances, ray by ray.
#include "support/program.h"
#include "support/structures.h"
#include "tracing/cluster_scene.h"
#include "tracing/partitioned_world.h"

namespace clasp::test {
namespace {

constexpr Encoding kFloats = {VK_FORMAT_R32G32B32_SFLOAT, 3, 32, Encoding::kFloat};
constexpr VkDescriptorType kAddressDescriptor = VK_DESCRIPTOR_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_NV;

/// Room for a partitioned TLAS, between two stretches of its buffer that nothing may touch.
struct GuardedStorage {
  static constexpr VkDeviceSize kGuardBytes = 1024;
  static constexpr uint8_t kGuard = 0xA5;

  GuardedStorage(const kit::Device& device, VkDeviceSize bytes)
      : buffer(device, bytes + 2 * kGuardBytes, kit::kObjects), address(buffer.address + kGuardBytes) {
    std::ranges::fill(buffer.as<uint8_t>(), kGuard);
  }
  static bool isUntouched(std::span<const uint8_t> bytes) {
    return std::ranges::all_of(bytes, [](uint8_t each) { return each == kGuard; });
  }
  bool guardsAreWhole() const {
    return isUntouched(buffer.as<uint8_t>().first(kGuardBytes)) && isUntouched(buffer.as<uint8_t>().last(kGuardBytes));
  }

  kit::Buffer buffer;
  VkDeviceAddress address;
};

struct Partitioned : testing::Test {
  /// False if the driver lacks what the ray query shader needs.
  bool start(bool withClusters, SettingValues settings = {}) {
    Choices choices = {.simulator = std::move(settings)};
    if (!isValidated) choices.layers = {kSimulator, kKhronos};
    choices.device = {.clusterExtension = withClusters,
                      .extensions = {VK_KHR_RAY_TRACING_POSITION_FETCH_EXTENSION_NAME, VK_KHR_RAY_QUERY_EXTENSION_NAME,
                                     VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME},
                      .features = &queryFeature,
                      .partitioned = true};
    const auto isOffered = [probe = Program(hostOnly())](const char* extension) {
      return kit::offers(probe.device.physical, extension);
    };
    if (!std::ranges::all_of(choices.device.extensions, std::cref(isOffered))) return false;
    program = std::make_unique<Program>(choices);
    program->inbox.tolerated = {"no-operations", "checks-incomplete"};
    buildBottomLevels(withClusters);
    bytes = PartitionedCommand(device(), {}, random).sizes().accelerationStructureSize;
    return true;
  }

  bool isValidated = false;

  const kit::Device& device() const { return program->device; }
  const kit::Commands& commands() const { return program->commands; }

  void buildBottomLevels(bool withClusters) {
    const RandomMesh mesh(1, kFloats);
    for (size_t half = 0; half < 2; ++half) {
      std::vector<std::array<Vector, 3>> corners;
      for (size_t cluster = half; cluster < mesh.triangles.size(); cluster += 2) {
        for (const Triangle& triangle : mesh.triangles[cluster]) corners.push_back(triangle.corners);
      }
      const auto count = static_cast<uint32_t>(corners.size());
      const kit::Buffer vertices(device(), corners, kit::kBuildInput);
      const GeneralStructure& structure =
          ordinary.emplace_back(device(), std::vector{GeneralStructure::triangles(vertices.address, 3 * count, 0)},
                                std::vector{count}, VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_KHR);
      EXPECT_SILENT(program->run([&] { structure.build(commands()); }));
      bottomLevels.push_back(structure.address);
    }
    if (!withClusters) return;
    clusters = std::make_unique<ClusterScene>(device(), mesh, kFloats, Route::kDirect, false);
    EXPECT_SILENT(program->run([&] { clusters->record(commands(), true); }));
    bottomLevels.append_range(clusters->operations.back().addresses.as<VkDeviceAddress>().first(2));
  }

  using Trace = std::function<void(const kit::Buffer& hits)>;

  std::vector<Hit> hitsOf(const Trace& trace) const {
    const kit::Buffer hits(device(), kRays * sizeof(Hit), kit::kStorage);
    EXPECT_SILENT(program->run([&] { trace(hits); }));
    return {std::from_range, hits.as<Hit>()};
  }

  std::vector<Hit> hitsOf(const Tracer& tracer, VkDeviceAddress topLevel) const {
    return hitsOf([&](const kit::Buffer& hits) { tracer.trace(commands(), topLevel, hits); });
  }

  std::vector<Hit> hitsAfter(const PartitionedCommand& command, const Tracer& tracer) const {
    return hitsOf([&](const kit::Buffer& hits) {
      command.record(commands());
      tracer.trace(commands(), command.info.dstAccelerationStructureData, hits);
    });
  }

  void expectHitsOf(const PartitionedWorld& world, const Tracer& tracer, const std::vector<Hit>& found) {
    const auto all = world.instances();
    const kit::Buffer instances(device(), all, kit::kBuildInput);
    const kit::Structure topLevel(device(), kit::Structure::instances(instances.address),
                                  static_cast<uint32_t>(all.size()));
    EXPECT_SILENT(program->run([&] { topLevel.build(commands()); }));
    const std::vector<Hit> expected = hitsOf(tracer, topLevel.address);
    const auto facts = [](const Hit& hit) {
      return std::tie(hit.distance, hit.barycentrics, hit.front, hit.group, hit.identity, hit.positions);
    };
    for (uint32_t ray = 0; ray < kRays; ++ray) {
      ASSERT_EQ(facts(found[ray]), facts(expected[ray])) << "ray " << ray;
      if (found[ray].distance >= 0) ++(found[ray].identity.cluster != -1 ? clusterHits : ordinaryHits);
    }
  }

  /// Each build is in place, or from the other of two addresses, or from nothing.
  void compareRandomBuilds(const Tracer& tracer) {
    constexpr uint32_t kBuilds = 40;
    const std::array<GuardedStorage, 2> storage = {{{device(), bytes}, {device(), bytes}}};
    std::array<PartitionedWorld, 2> worlds;
    for (uint32_t i = 0, source = 0; i < kBuilds && !HasFailure(); ++i) {
      SCOPED_TRACE(i);
      const bool inherits = i % 16 != 0;
      const uint32_t destination = random() % 3 == 0 ? 1 - source : source;
      PartitionedWorld& world = worlds.at(destination) = inherits ? worlds.at(source) : PartitionedWorld();
      PartitionedCommand command(device(), world.advance(random, bottomLevels), random);
      command.info.srcAccelerationStructureData = inherits ? storage.at(source).address : 0;
      command.info.dstAccelerationStructureData = storage.at(destination).address;
      expectHitsOf(world, tracer, hitsAfter(command, tracer));
      if (inherits && source != destination) {
        expectHitsOf(worlds.at(source), tracer, hitsOf(tracer, storage.at(source).address));
        if (random() % 2 == 0) continue;
      }
      source = destination;
    }
    EXPECT_TRUE(std::ranges::all_of(storage, &GuardedStorage::guardsAreWhole));
    EXPECT_GT(ordinaryHits, 100 * kBuilds);
  }

  VkPhysicalDeviceRayTracingPositionFetchFeaturesKHR fetchFeature = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_POSITION_FETCH_FEATURES_KHR, nullptr, VK_TRUE};
  VkPhysicalDeviceRayQueryFeaturesKHR queryFeature = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
                                                      &fetchFeature, VK_TRUE};
  std::mt19937 random{
      static_cast<uint32_t>(std::strlen(testing::UnitTest::GetInstance()->current_test_info()->name()))};
  std::unique_ptr<Program> program;
  std::list<GeneralStructure> ordinary;
  std::unique_ptr<ClusterScene> clusters;
  std::vector<VkDeviceAddress> bottomLevels;
  /// For the largest step.
  VkDeviceSize bytes = 0;
  size_t clusterHits = 0;
  size_t ordinaryHits = 0;
};

constexpr const char* kLacksQueries = "No ray queries, position fetch or push descriptors";

TEST_F(Partitioned, MatchesAnOrdinaryTopLevelWithoutClusters) {
  if (!start(false)) GTEST_SKIP() << kLacksQueries;
  compareRandomBuilds(PipelineTracer(device(), true));
  EXPECT_EQ(clusterHits, 0U);
}

TEST_F(Partitioned, MatchesAnOrdinaryTopLevelOverClusters) {
  isValidated = true;
  if (!start(true)) GTEST_SKIP() << kLacksQueries;
  compareRandomBuilds(QueryTracer(device()));
  EXPECT_GT(clusterHits, kRays);
}

TEST_F(Partitioned, KeepsOrdinaryBottomLevelsWhenClustersAreNotTraced) {
  if (!start(true, {{"trace_clusters", "false"}})) GTEST_SKIP() << kLacksQueries;
  compareRandomBuilds(QueryTracer(device()));
  EXPECT_EQ(clusterHits, 0U);
}

TEST_F(Partitioned, IsTracedThroughDescriptorsWrittenBeforeItsBuild) {
  isValidated = true;
  if (!start(true)) GTEST_SKIP() << kLacksQueries;
  enum Way : uint8_t { kWritten, kWrittenToOrdinaryBinding, kTemplated, kPushed, kPushedByTemplate };
  const QueryTracer byAddress(device());
  for (const Way way : {kWritten, kWrittenToOrdinaryBinding, kTemplated, kPushed, kPushedByTemplate}) {
    SCOPED_TRACE(way);
    const GuardedStorage storage(device(), bytes);
    PartitionedWorld world;
    PartitionedCommand command(device(), world.advance(random, bottomLevels), random);
    command.info.dstAccelerationStructureData = storage.address;

    const bool isPushed = way >= kPushed;
    const SceneSet set(
        device(), way == kWrittenToOrdinaryBinding ? VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR : kAddressDescriptor,
        isPushed);
    const kit::ComputePipeline pipeline(device(), kQueryShader, set.layout);
    const VkWriteDescriptorSetPartitionedAccelerationStructureNV addresses = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_PARTITIONED_ACCELERATION_STRUCTURE_NV, nullptr, 1, &storage.address};
    const VkWriteDescriptorSet write = set.write(kAddressDescriptor, &addresses);
    const std::array<VkDeviceAddress, 2> data = {0, storage.address};
    const VkDescriptorUpdateTemplateEntry entry = {0, 0, 1, kAddressDescriptor, sizeof(VkDeviceAddress), 0};
    const VkDescriptorUpdateTemplateCreateInfo creation = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = 1,
        .pDescriptorUpdateEntries = &entry,
        .templateType = isPushed ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS
                                 : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
        .descriptorSetLayout = set.layout,
        .pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
        .pipelineLayout = pipeline.layout};
    VkDescriptorUpdateTemplate recipe = VK_NULL_HANDLE;
    kit::check(vkCreateDescriptorUpdateTemplate(device().handle, &creation, nullptr, &recipe));
    if (way < kTemplated) vkUpdateDescriptorSets(device().handle, 1, &write, 0, nullptr);
    if (way == kTemplated) vkUpdateDescriptorSetWithTemplate(device().handle, set.handle, recipe, data.data());

    const std::vector<Hit> found = hitsOf([&](const kit::Buffer& hits) {
      if (way == kPushed) {
        KIT_COMMAND(device(), vkCmdPushDescriptorSetKHR)(commands().handle, VK_PIPELINE_BIND_POINT_COMPUTE,
                                                         pipeline.layout, 0, 1, &write);
      } else if (way == kPushedByTemplate) {
        KIT_COMMAND(device(), vkCmdPushDescriptorSetWithTemplateKHR)(commands().handle, recipe, pipeline.layout, 0,
                                                                     data.data());
      } else {
        set.bind(commands(), pipeline.layout);
      }
      command.record(commands());
      dispatchQueries(commands(), pipeline, 0, hits);
    });
    vkDestroyDescriptorUpdateTemplate(device().handle, recipe, nullptr);
    const size_t before = ordinaryHits + clusterHits;
    expectHitsOf(world, byAddress, found);
    EXPECT_GT(ordinaryHits + clusterHits, before);
  }
}

TEST_F(Partitioned, LivesAsLongAsABufferCoversIt) {
  if (!start(false)) GTEST_SKIP() << kLacksQueries;
  const QueryTracer tracer(device());
  GuardedStorage storage(device(), bytes);
  PartitionedWorld world;
  const auto buildInPlace = [&] {
    PartitionedCommand command(device(), world.advance(random, bottomLevels), random);
    command.info.srcAccelerationStructureData = command.info.dstAccelerationStructureData = storage.address;
    expectHitsOf(world, tracer, hitsAfter(command, tracer));
  };
  buildInPlace();
  for (const bool overlapsInTime : {true, false}) {
    kit::BareBuffer alias(device(), storage.buffer.size, kit::kObjects);
    alias.bind(storage.buffer.memory, storage.buffer.offset);
    if (alias.address != storage.buffer.address) GTEST_SKIP() << "Aliases have addresses of their own";
    storage.buffer.destroy();
    if (!overlapsInTime) world = {};
    buildInPlace();
  }
  EXPECT_GT(ordinaryHits, 0U);
}

TEST_F(Partitioned, LeavesAnUnusableDestinationAlone) {
  if (!start(false)) GTEST_SKIP() << kLacksQueries;
  const GuardedStorage storage(device(), bytes);
  PartitionedCommand command(device(), {}, random);
  const VkDeviceAddress end = storage.buffer.address + storage.buffer.size;
  for (const VkDeviceAddress address : {VkDeviceAddress{0}, storage.address + 8, end - bytes + 256, UINT64_MAX - 255}) {
    command.info.dstAccelerationStructureData = address;
    EXPECT_SILENT(program->run([&] { command.record(commands()); }));
  }
  command.info.dstAccelerationStructureData = storage.address;
  for (uint32_t* count : {&command.info.input.instanceCount, &command.info.input.partitionCount}) {
    const Change huge(*count, UINT32_MAX);
    EXPECT_GT(command.sizes().accelerationStructureSize, UINT32_MAX);
    EXPECT_SILENT(program->run([&] { command.record(commands()); }));
  }
  EXPECT_TRUE(GuardedStorage::isUntouched(storage.buffer.as<uint8_t>()));
}

TEST_F(Partitioned, SurvivesJunkRecords) {
  if (!start(true)) GTEST_SKIP() << kLacksQueries;
  const QueryTracer tracer(device());
  const GuardedStorage storage(device(), bytes);
  const kit::Buffer instances(device(), std::vector(2, kit::Structure::instanceOf(bottomLevels[0])), kit::kBuildInput);
  const kit::Structure topLevel(device(), kit::Structure::instances(instances.address), 2);
  EXPECT_SILENT(program->run([&] { topLevel.build(commands()); }));
  const VkDeviceAddress cluster = clusters->operations.front().addresses.as<VkDeviceAddress>()[0];
  bottomLevels.insert(bottomLevels.end(), {storage.address, instances.address, cluster, topLevel.address});

  const auto spoil = [&](std::span<uint32_t> words, size_t count) {
    for (size_t i = 0; i < count; ++i)
      words[random() % words.size()] ^= static_cast<uint32_t>(random() >> random() % 32);
  };
  PartitionedWorld world;
  size_t hits = 0;
  for (uint32_t i = 0; i < 100; ++i) {
    PartitionedCommand command(device(), world.advance(random, bottomLevels), random);
    auto& info = command.info;
    info.srcAccelerationStructureData = info.dstAccelerationStructureData = storage.address;
    spoil(command.records.as<uint32_t>(), 300);
    spoil(command.operations.as<uint32_t>(), i % 4);
    if (i % 5 == 0) command.operationCount = static_cast<uint32_t>(random());
    const std::array operands = {&info.srcAccelerationStructureData, &info.scratchData, &info.srcInfos,
                                 &info.srcInfosCount};
    if (i % 3 == 0) *operands.at(random() % 4) = i % 2 == 0 ? 0 : info.srcInfos ^ uint64_t{1} << random() % 64;
    hits += std::ranges::count_if(hitsAfter(command, tracer), [](const Hit& hit) { return hit.distance >= 0; });
  }
  EXPECT_GT(hits, kRays);
  EXPECT_TRUE(storage.guardsAreWhole());
}

}  // namespace
}  // namespace clasp::test
