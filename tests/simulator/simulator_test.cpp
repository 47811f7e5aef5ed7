// The simulator alone, above Khronos' layer.
#include <set>

#include "simulator/objects/objects.h"
#include "support/program.h"
#include "support/shaders.h"

namespace clasp::test {
namespace {

using simulator::ObjectHeader;

Choices simulatorAlone(SettingValues settings = {}, kit::DeviceOptions device = {}) {
  return {.simulator = std::move(settings), .device = std::move(device), .layers = {kSimulator, kKhronos}};
}

ObjectHeader headerOf(const Operation& operation, size_t index) {
  return *reinterpret_cast<const ObjectHeader*>(operation.bytesAt(operation.address(index)));
}

std::vector<uint32_t> sizesOf(const Operation& operation) {
  return {operation.sizes.as<uint32_t>().begin(), operation.sizes.as<uint32_t>().end()};
}

struct Simulator : testing::Test {
  Operation& varied(Op op, Mode mode) {
    Operation& operation =
        op == kCluster ? program.clusters(mode, {600, 64, 66}) : program.templates(mode, {600, 64, 66});
    for (uint32_t i = 0; i < operation.length(); ++i) {
      auto& record = reinterpret_cast<ClusterRecord&>(operation.record<char>(i * operation.info.srcInfosArray.stride));
      record.triangleCount = (1 + i * 7 % 64) & 0x1FF;
      record.vertexCount = (record.triangleCount + 2U) & 0x1FF;
    }
    return operation;
  }

  Operation& make(Op op, Mode mode) {
    if (op == kCluster || op == kTemplate) return varied(op, mode);
    const Operation& source =
        program.execute(varied(op == kMove || op == kBottomLevel ? kCluster : kTemplate, kImplicit));
    if (op == kMove) return program.move(source, mode);
    if (op == kInstantiate) return program.instantiation(source, mode);
    if (op == kGetIndices) return program.templateIndices(source, mode);
    Operation& operation = program.bottomLevel(source, mode, 30);
    for (uint32_t i = 0; i < 30; ++i) operation.record<BottomLevelRecord>(i).clusterReferencesCount = i % 21;
    return operation;
  }

  Program program{simulatorAlone()};
};

TEST_F(Simulator, HasTheLimitsAndSizesOfRtxCards) {
  const auto& limits = program.device.limits;
  EXPECT_EQ(std::tuple(limits.maxTrianglesPerCluster, limits.maxVerticesPerCluster, limits.maxClusterGeometryIndex),
            std::tuple(256U, 256U, 0xFFFFFFU));
  EXPECT_EQ(std::tuple(limits.clusterByteAlignment, limits.clusterTemplateByteAlignment,
                       limits.clusterBottomLevelByteAlignment, limits.clusterScratchByteAlignment),
            std::tuple(128U, 32U, 256U, 256U));
  const Operation& cluster = program.execute(program.clusters(kImplicit, {1, 1, 3}));
  EXPECT_EQ(cluster.size(0), 384U);
  EXPECT_EQ(program.execute(program.bottomLevel(cluster, kImplicit, 1)).size(0), 1536U);

  const Sizes move = program.move(cluster).needs;
  EXPECT_EQ(move.buildScratchSize, 0U);
  EXPECT_GT(move.updateScratchSize, 0U);
  const Sizes larger = program.clusters(kImplicit, {1000, 64, 64}).needs;
  EXPECT_GT(larger.accelerationStructureSize, 1000 * cluster.needs.accelerationStructureSize);
  EXPECT_GT(larger.buildScratchSize, cluster.needs.buildScratchSize);
}

TEST_F(Simulator, ModesAgreeOnSizesThatVaryAndFit) {
  for (const Op op : kOps) {
    SCOPED_TRACE(op);
    const std::vector<uint32_t> sizes = sizesOf(program.execute(make(op, kComputeSizes)));
    EXPECT_GT(std::set(sizes.begin(), sizes.end()).size(), 3U);
    EXPECT_EQ(sizesOf(program.execute(make(op, kExplicit))), sizes);

    Operation& packed = make(op, kImplicit);
    for (const Member member : kMembers) packed.makeIndirect(member);
    EXPECT_EQ(sizesOf(program.execute(packed)), sizes);
    const uint32_t alignment = op == kGetIndices ? 4 : op == kTemplate ? 32 : op == kBottomLevel ? 256 : 128;
    VkDeviceAddress end = packed.objects->address;
    for (size_t i = 0; i < sizes.size(); end += sizes[i++]) {
      ASSERT_EQ(packed.address(i), end);
      ASSERT_EQ(end % alignment, 0U);
    }
    EXPECT_LE(end, packed.objects->address + packed.needs.accelerationStructureSize);
  }
}

TEST_F(Simulator, HonoursACountThatAShaderWrote) {
  const kit::ComputePipeline poker(program.device, kPokeShader);
  const Operation& operation = program.clusters();
  program.run([&] {
    poker.bind(program.commands);
    poker.push(program.commands, Poke{operation.count.address, 2});
    vkCmdDispatch(program.commands.handle, 1, 1, 1);
    program.commands.barrier();
    program.commands.build(operation.info);
  });
  EXPECT_EQ(sizesOf(operation), (std::vector<uint32_t>{384, 384, 0, 0}));
}

TEST_F(Simulator, TemplatesKeepTheirIndicesAndIds) {
  const Operation& templates = program.execute(program.templates());
  const Operation& moved = program.execute(program.move(templates));
  Operation& indices = program.templateIndices(templates);
  indices.record<VkDeviceAddress>(3) = moved.address(3);
  const auto returned = program.execute(indices).objects->as<uint32_t>();
  EXPECT_TRUE(std::ranges::equal(returned, templates.indices->as<uint8_t>()));

  Operation& instantiation = program.instantiation(templates);
  instantiation.record<InstantiateRecord>(2).clusterIdOffset = 1000;
  EXPECT_EQ(headerOf(program.execute(instantiation), 2).clusterId, Builders::kFirstClusterId + 1002);
}

TEST_F(Simulator, MovesAreSafeUnderOverlap) {
  const Operation& clusters = program.execute(program.clusters(kImplicit, {.clusters = 500}));
  Operation& reversal = program.move(clusters, kExplicit);
  std::ranges::reverse_copy(clusters.addresses.as<VkDeviceAddress>(), &reversal.address(0));
  reversal.move.noMoveOverlap = VK_FALSE;
  program.execute(reversal);
  for (uint32_t i = 0; i < 500; ++i) ASSERT_EQ(headerOf(clusters, i).clusterId, Builders::kFirstClusterId + 499 - i);
}

TEST_F(Simulator, SkipsBadEntriesAndSaysNothing) {
  Operation& operation = program.clusters(kExplicit);
  operation.record<ClusterRecord>(0).indexBuffer = kNowhere;
  operation.address(1) = operation.objects->address + operation.objects->size;
  operation.record<ClusterRecord>(2).triangleCount = 511;
  EXPECT_SILENT(program.run(operation));
  for (const size_t skipped : {0, 1, 2}) EXPECT_EQ(headerOf(operation, skipped).magic, 0U);
  EXPECT_EQ(headerOf(operation, 3).clusterId, Builders::kFirstClusterId + 3);

  operation.info.input.opInput = {};
  EXPECT_SILENT(program.query(operation));
  EXPECT_SILENT(program.run(operation));
}

TEST(SimulatorSettings, ChangeLimitsAndAlignments) {
  Program program({.simulator = {{"cluster_alignment", "512"},
                                 {"template_alignment", "256"},
                                 {"bottom_level_alignment", "1024"},
                                 {"scratch_alignment", "1024"},
                                 {"max_triangles_per_cluster", "32"}}});
  EXPECT_EQ(program.device.limits.maxTrianglesPerCluster, 32U);
  for (const auto& [op, size] : {std::pair{kCluster, 512U}, {kTemplate, 256U}, {kBottomLevel, 2048U}}) {
    const Operation& operation = program.any(op, kImplicit);
    EXPECT_SILENT(program.run(operation));
    EXPECT_EQ(operation.size(1), size);
  }
}

TEST(SimulatorSettings, AlignmentMustBeAPowerOfTwo) {
  testing::internal::CaptureStderr();
  const Program program(simulatorAlone({{"cluster_alignment", "100"}}));
  EXPECT_NE(testing::internal::GetCapturedStderr().find("cluster_alignment is \"100\""), std::string::npos);
  EXPECT_EQ(program.device.limits.clusterByteAlignment, 128U);
}

/// Two rays: the left one meets an ordinary triangle, which is no cluster, and the right one only a simulated BLAS.
void expectOnlyOrdinaryHits(Program& program, const kit::Pipeline& pipeline, const std::function<void()>& launch) {
  const OrdinaryTriangle ordinary(program.device);
  const Operation& simulated = program.execute(program.any(kBottomLevel, kImplicit));
  const kit::Buffer instances(program.device,
                              std::vector{kit::Structure::instanceOf(simulated.address(0)),
                                          kit::Structure::instanceOf(ordinary.structure.address)},
                              kit::kBuildInput);
  const kit::Structure topLevel(program.device, kit::Structure::instances(instances.address), 2);
  const kit::Buffer image(program.device, 8, kit::kStorage);
  EXPECT_SILENT(program.run([&] {
    topLevel.build(program.commands);
    program.commands.barrier();
    pipeline.bind(program.commands);
    pipeline.push(program.commands, std::array{topLevel.address, image.address});
    launch();
  }));
  EXPECT_EQ(image.as<int32_t>()[0], -1);
  EXPECT_EQ(image.as<int32_t>()[1], -2);
}

TEST_F(Simulator, TracesWithAPipelineThatUsesClusterIds) {
  const kit::RayPipeline pipeline(program.device, kRayShaders, true);
  expectOnlyOrdinaryHits(program, pipeline, [&] { pipeline.trace(program.commands, 2, 1); });
}

TEST_F(Simulator, TracesWithARayQueryThatUsesClusterIds) {
  if (!kit::offers(program.device.physical, VK_KHR_RAY_QUERY_EXTENSION_NAME)) GTEST_SKIP() << "No ray queries";
  VkPhysicalDeviceRayQueryFeaturesKHR feature = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR, nullptr,
                                                 VK_TRUE};
  Program querying(simulatorAlone({}, {.extensions = {VK_KHR_RAY_QUERY_EXTENSION_NAME}, .features = &feature}));
  const kit::ComputePipeline pipeline(querying.device, kRayQueryShader);
  expectOnlyOrdinaryHits(querying, pipeline, [&] { vkCmdDispatch(querying.commands.handle, 2, 1, 1); });
}

TEST(SimulatorOnARealDriver, StepsAside) {
  const Program program(
      {.script = [](Script& script) { script.hasClusters = true; }, .layers = {kSimulator, kScriptedDriver}});
  EXPECT_EQ(program.device.limits.maxTrianglesPerCluster, 0U);
  EXPECT_EQ(libraryOf(vkGetDeviceProcAddr(program.device.handle, "vkCreateShaderModule")),
            "libVkLayer_clasp_scripted_driver.so");
  EXPECT_EQ(libraryOf(vkGetDeviceProcAddr(program.device.handle, "vkCmdBuildClusterAccelerationStructureIndirectNV")),
            "libVkLayer_clasp_scripted_driver.so");
}

}  // namespace
}  // namespace clasp::test
