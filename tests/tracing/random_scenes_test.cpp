// Random scenes of clusters against ordinary BLAS of the same triangles, ray by ray.
#include <random>

#include "support/program.h"
#include "support/shaders.h"
#include "support/structures.h"
#include "tracing/cluster_scene.h"

namespace clasp::test {
namespace {

using Instance = VkAccelerationStructureInstanceKHR;

constexpr Encoding kEncodings[] = {
    {VK_FORMAT_R32G32B32_SFLOAT, 3, 32, Encoding::kFloat},
    {VK_FORMAT_R32G32_SFLOAT, 2, 32, Encoding::kFloat},
    {VK_FORMAT_R32G32B32A32_SFLOAT, 4, 32, Encoding::kFloat},
    {VK_FORMAT_R16G16_SFLOAT, 2, 16, Encoding::kFloat},
    {VK_FORMAT_R16G16B16_SFLOAT, 3, 16, Encoding::kFloat},
    {VK_FORMAT_R16G16B16A16_SFLOAT, 4, 16, Encoding::kFloat},
    {VK_FORMAT_R16G16_SNORM, 2, 16, Encoding::kSigned},
    {VK_FORMAT_R16G16B16_SNORM, 3, 16, Encoding::kSigned},
    {VK_FORMAT_R16G16B16A16_SNORM, 4, 16, Encoding::kSigned},
    {VK_FORMAT_R16G16_UNORM, 2, 16, Encoding::kUnsigned},
    {VK_FORMAT_R16G16B16_UNORM, 3, 16, Encoding::kUnsigned},
    {VK_FORMAT_R16G16B16A16_UNORM, 4, 16, Encoding::kUnsigned},
    {VK_FORMAT_R8G8_SNORM, 2, 8, Encoding::kSigned},
    {VK_FORMAT_R8G8B8_SNORM, 3, 8, Encoding::kSigned},
    {VK_FORMAT_R8G8B8A8_SNORM, 4, 8, Encoding::kSigned},
    {VK_FORMAT_R8G8_UNORM, 2, 8, Encoding::kUnsigned},
    {VK_FORMAT_R8G8B8_UNORM, 3, 8, Encoding::kUnsigned},
    {VK_FORMAT_R8G8B8A8_UNORM, 4, 8, Encoding::kUnsigned},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 3, 10, Encoding::kUnsigned},
};

/// What each instance refers to: a cluster BLAS, nothing, or an ordinary BLAS, which is the farthest.
constexpr int kNothing = -1;
constexpr int kOrdinary = 2;
constexpr std::array kTargets = {0, kNothing, kOrdinary, 1, 0};

Instance placed(uint32_t index, uint32_t seed) {
  Instance instance = kit::Structure::instanceOf(0);
  const auto depth = static_cast<float>(kTargets[index] == kOrdinary ? -1 : static_cast<int>(index));
  instance.transform = {{{1, 0, 0, 0.031F * depth}, {0, 1, 0, 0.017F * depth}, {0, 0, 1, depth}}};
  // Every other one is among the values that the simulator uses for its own purposes.
  instance.instanceCustomIndex = (seed % 2 != 0 ? 0xA00000 + index : 0xFFFFFF - seed * index) & 0xFFFFFF;
  instance.instanceShaderBindingTableRecordOffset = (index * 3) & 0xFFFFFF;
  instance.flags = index == 4 ? VK_GEOMETRY_INSTANCE_TRIANGLE_FLIP_FACING_BIT_KHR : 0;
  return instance;
}

/// An ordinary BLAS of those triangles of a cluster BLAS that have some flags.
struct Reference {
  Reference(const kit::Device& device, std::vector<Triangle> chosen, VkBuildAccelerationStructureFlagsKHR flags)
      : triangles(std::move(chosen)),
        vertices(device, (triangles.size() + 1) * sizeof(Triangle::corners), kit::kBuildInput) {
    std::ranges::stable_sort(triangles, {}, &Triangle::geometry);
    std::ranges::transform(triangles, vertices.as<std::array<Vector, 3>>().begin(), &Triangle::corners);
    const bool opaque = (triangles[0].flags & VK_CLUSTER_ACCELERATION_STRUCTURE_GEOMETRY_OPAQUE_BIT_NV) != 0;
    std::vector<GeneralStructure::Geometry> geometries;
    std::vector<uint32_t> counts;
    for (uint32_t geometry = 0; geometry <= triangles.back().geometry; ++geometry) {
      counts.push_back(static_cast<uint32_t>(std::ranges::count(triangles, geometry, &Triangle::geometry)));
      geometries.push_back(GeneralStructure::triangles(vertices.address + firstOf(geometry) * sizeof(Triangle::corners),
                                                       3 * counts.back(), opaque ? VK_GEOMETRY_OPAQUE_BIT_KHR : 0));
    }
    structure.emplace(device, geometries, counts, flags);
  }

  size_t firstOf(uint32_t geometry) const {
    return std::ranges::lower_bound(triangles, geometry, {}, &Triangle::geometry) - triangles.begin();
  }

  std::vector<Triangle> triangles;
  kit::Buffer vertices;
  std::optional<GeneralStructure> structure;
};

/// The same scene from ordinary BLAS, whose flags can differ only between instances and geometries.
struct ReferenceScene {
  ReferenceScene(const kit::Device& device, const RandomMesh& mesh, Route route, std::span<const Instance> originals,
                 VkBuildAccelerationStructureFlagsKHR flags) {
    for (int32_t index = 0; index < std::ssize(originals); ++index) {
      const int target = kTargets[index];
      if (target == kOrdinary) {
        instances.push_back(originals[index]);
        origins.emplace_back(index, nullptr);
      }
      for (const uint32_t wanted : {0, 1, 4, 5}) {
        std::vector<Triangle> chosen;
        for (size_t c = target; target != kOrdinary && c < mesh.triangles.size(); c += 2) {
          for (Triangle triangle : mesh.triangles[c]) {
            triangle.cluster += route != Route::kDirect ? ClusterScene::kIdOffset : 0;
            triangle.geometry += route != Route::kDirect ? ClusterScene::kGeometryOffset : 0;
            if ((triangle.flags & 5) == wanted) chosen.push_back(triangle);
          }
        }
        if (chosen.empty()) continue;
        const Reference& reference = references.emplace_back(device, std::move(chosen), flags);
        Instance& instance = instances.emplace_back(originals[index]);
        instance.accelerationStructureReference = reference.structure->address;
        if ((wanted & 1) != 0) instance.flags |= VK_GEOMETRY_INSTANCE_TRIANGLE_FACING_CULL_DISABLE_BIT_KHR;
        origins.emplace_back(index, &reference);
      }
    }
  }

  Identity asClusters(Identity identity) const {
    EXPECT_EQ(identity.cluster, -1);
    const auto [instance, reference] = origins.at(identity.instance);
    identity.instance = instance;
    EXPECT_EQ(identity.customIndex,
              instances.at(std::ranges::find(origins, instance, &Origin::first) - origins.begin()).instanceCustomIndex);
    if (reference == nullptr) return identity;
    const Triangle& triangle = reference->triangles.at(reference->firstOf(identity.geometry) + identity.primitive);
    identity.primitive = static_cast<int32_t>(triangle.primitive);
    identity.cluster = static_cast<int32_t>(triangle.cluster);
    return identity;
  }

  using Origin = std::pair<int32_t, const Reference*>;
  std::list<Reference> references;
  std::vector<Instance> instances;
  std::vector<Origin> origins;
};

struct Tally {
  size_t clusters = 0, ordinary = 0, candidates = 0, backs = 0;
};

void expectSameHit(const Hit& found, const Hit& expected, const ReferenceScene& reference, Tally& tally) {
  ASSERT_NEAR(found.distance, expected.distance, 1e-4);
  if (expected.distance < 0) return;
  ASSERT_EQ(found.identity, reference.asClusters(expected.identity));
  ASSERT_EQ(std::tuple(found.front, found.group), std::tuple(expected.front, expected.group));
  for (size_t i = 0; i < 2; ++i) ASSERT_NEAR(found.barycentrics[i], expected.barycentrics[i], 1e-3);
  for (size_t i = 0; i < 9; ++i) ASSERT_NEAR(found.positions[i / 3][i % 3], expected.positions[i / 3][i % 3], 1e-6);
  const bool wasCandidate = expected.candidateDistance == expected.distance;
  ASSERT_EQ(found.candidateDistance == found.distance, wasCandidate);
  if (wasCandidate) {
    ASSERT_EQ(found.candidate, found.identity);
  }
  ++(found.identity.cluster != -1 ? tally.clusters : tally.ordinary);
  tally.candidates += wasCandidate ? 1 : 0;
  tally.backs += 1 - found.front;
}

/// With the features that the driver has, since some GPUs lack both.
struct RandomScenes : testing::Test {
  RandomScenes() {
    const Program probe(hostOnly());
    Choices choices = {.layers = {kSimulator, kKhronos}};
    const auto enable = [&](const char* extension, auto& feature) {
      if (!kit::offers(probe.device.physical, extension)) return false;
      choices.device.extensions.push_back(extension);
      feature.pNext = std::exchange(choices.device.features, &feature);
      return true;
    };
    fetches = enable(VK_KHR_RAY_TRACING_POSITION_FETCH_EXTENSION_NAME, fetchFeature);
    queries = enable(VK_KHR_RAY_QUERY_EXTENSION_NAME, queryFeature) && fetches;
    program.emplace(choices);
  }

  void compare(const Tracer& tracer, uint32_t seed, Tally& tally) {
    const kit::Device& device = program->device;
    const kit::Commands& commands = program->commands;
    const Encoding& encoding = kEncodings[seed % std::size(kEncodings)];
    const auto route = static_cast<Route>(seed % 3);
    const VkBuildAccelerationStructureFlagsKHR flags =
        fetches ? VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_KHR : 0;
    const RandomMesh mesh(seed, encoding);
    const ClusterScene scene(device, mesh, encoding, route, seed / 3 % 2 != 0);
    const Reference backdrop(device, {{.corners = {{{0.5F, -9, 0}, {0.5F, 9, 0}, {-9, 0, 0}}}}}, flags);

    std::vector<Instance> originals;
    for (uint32_t i = 0; i < kTargets.size(); ++i) {
      originals.push_back(placed(i, seed));
      if (kTargets[i] == kOrdinary) originals[i].accelerationStructureReference = backdrop.structure->address;
    }
    const ReferenceScene reference(device, mesh, route, originals, flags);
    const kit::Buffer instances(device, originals, kit::kAnyUse);
    const kit::Buffer referenceInstances(device, reference.instances, kit::kAnyUse);
    const kit::Structure topLevel(device, kit::Structure::instances(instances.address), kTargets.size());
    const kit::Structure referenceTopLevel(device, kit::Structure::instances(referenceInstances.address),
                                           static_cast<uint32_t>(reference.instances.size()));
    const kit::Buffer found(device, kRays * sizeof(Hit), kit::kStorage);
    const kit::Buffer expected(device, kRays * sizeof(Hit), kit::kStorage);
    EXPECT_SILENT(program->run([&] {
      backdrop.structure->build(commands);
      for (const Reference& each : reference.references) each.structure->build(commands);
      scene.record(commands, true);
      for (const uint32_t i : {0, 3, 4}) scene.refer(commands, kTargets[i], instances, i);
      topLevel.build(commands);
      referenceTopLevel.build(commands);
      commands.barrier();
      tracer.trace(commands, topLevel.address, found);
      tracer.trace(commands, referenceTopLevel.address, expected);
    }));
    for (uint32_t ray = 0; ray < kRays; ++ray) {
      ASSERT_NO_FATAL_FAILURE(expectSameHit(found.as<Hit>()[ray], expected.as<Hit>()[ray], reference, tally))
          << "seed " << seed << ", ray " << ray;
    }
  }

  /// The seeds cover each format by each route.
  void compareAll(const Tracer& tracer) {
    constexpr size_t kSeeds = 3 * std::size(kEncodings);
    Tally tally;
    for (uint32_t seed = 0; seed < kSeeds && !HasFailure(); ++seed) compare(tracer, seed, tally);
    for (const size_t count : {tally.clusters, tally.ordinary, tally.candidates, tally.backs})
      EXPECT_GT(count, 100 * kSeeds);
  }

  VkPhysicalDeviceRayTracingPositionFetchFeaturesKHR fetchFeature = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_POSITION_FETCH_FEATURES_KHR, nullptr, VK_TRUE};
  VkPhysicalDeviceRayQueryFeaturesKHR queryFeature = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR, nullptr,
                                                      VK_TRUE};
  bool fetches = false;
  bool queries = false;
  std::optional<Program> program;
};

TEST_F(RandomScenes, MatchOrdinaryOnesInPipelines) { compareAll(PipelineTracer(program->device, fetches)); }

TEST_F(RandomScenes, MatchOrdinaryOnesInRayQueries) {
  if (!queries) GTEST_SKIP() << "No ray queries, or no position fetch";
  compareAll(QueryTracer(program->device));
}

TEST_F(RandomScenes, SurviveJunkInRecordsAndObjects) {
  const kit::Device& device = program->device;
  const kit::Commands& commands = program->commands;
  const kit::RayPipeline pipeline(device, kRayShaders, true);
  const kit::Buffer image(device, sizeof(int32_t) * 16 * 16, kit::kStorage);
  size_t hits = 0;
  for (uint32_t seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const auto spoil = [&](const kit::Buffer& buffer, size_t words) {
      const auto all = buffer.as<uint32_t>();
      for (size_t i = 0; i < words; ++i) all[random() % all.size()] ^= static_cast<uint32_t>(random() >> random() % 32);
    };
    const ClusterScene scene(device, RandomMesh(seed, kEncodings[0]), kEncodings[0], static_cast<Route>(seed % 3),
                             seed % 2 != 0);
    const kit::Buffer instances(device, std::vector(2, kit::Structure::instanceOf(0)), kit::kAnyUse);
    const kit::Structure topLevel(device, kit::Structure::instances(instances.address), 2);
    spoil(scene.inputs, 40);
    spoil(scene.operations.front().records, 10);
    EXPECT_SILENT(program->run([&] {
      scene.record(commands, false);
      for (const uint32_t i : {0, 1}) scene.refer(commands, i, instances, i);
    }));
    for (const Operation& operation : scene.operations) spoil(*operation.objects, 60);
    // No hit group is at a junk geometry index, but these rays have a stride of 0.
    EXPECT_SILENT(program->run([&] {
      topLevel.build(commands);
      commands.barrier();
      pipeline.bind(commands);
      pipeline.push(commands, std::array{topLevel.address, image.address});
      pipeline.trace(commands, 16, 16);
    }));
    hits += std::ranges::count_if(image.as<int32_t>(), [](int32_t id) { return id != -2; });
  }
  EXPECT_GT(hits, 0U);
}

}  // namespace
}  // namespace clasp::test
