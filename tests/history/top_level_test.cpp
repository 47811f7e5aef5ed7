// TLAS instances that point at cluster objects, and traces of them.
#include "support/program.h"
#include "support/shaders.h"

namespace clasp::test {
namespace {

struct TopLevel : testing::Test {
  using Instance = VkAccelerationStructureInstanceKHR;

  Messages buildFrom(VkDeviceAddress reference, uint8_t mask = 0xFF) {
    instances.as<Instance>()[1] = kit::Structure::instanceOf(reference);
    instances.as<Instance>()[1].mask = mask;
    return program.run([&] { topLevel.build(program.commands); });
  }

  Messages trace(const kit::RayPipeline& pipeline, const std::function<void()>& launch = {}) {
    return program.run([&] {
      pipeline.bind(program.commands);
      pipeline.push(program.commands, std::array{topLevel.address, image.address});
      launch ? launch() : pipeline.trace(program.commands, 1, 1);
    });
  }

  Program program{{.device = {.extensions = {"VK_NV_ray_tracing"}}}};
  Operation& clusters = program.execute(program.clusters());
  Operation& bottomLevel = program.execute(program.bottomLevel(clusters));
  kit::Buffer instances{program.device, 2 * sizeof(Instance), kit::kBuildInput};
  kit::Structure topLevel{program.device, kit::Structure::instances(instances.address), 2};
  kit::Buffer image{program.device, 4, kit::kStorage};
};

TEST_F(TopLevel, InstanceMustBeABottomLevel) {
  EXPECT_SILENT(buildFrom(bottomLevel.address(1)));
  const Messages messages = buildFrom(clusters.address(0));
  EXPECT_ONLY(messages, "CLASP-instance-not-blas");
  EXPECT_SAYS(messages, "instances.data[1].accelerationStructureReference");
  EXPECT_ONLY(buildFrom(program.execute(program.templates()).address(0)), "CLASP-instance-not-blas");
}

TEST_F(TopLevel, ArrayOfPointers) {
  const kit::Buffer pointers(program.device, std::vector{instances.address}, kit::kBuildInput);
  const kit::Structure indirect(program.device, kit::Structure::instances(pointers.address, true), 1);
  instances.as<Instance>()[0] = kit::Structure::instanceOf(bottomLevel.address(0));
  EXPECT_SILENT(program.run([&] { indirect.build(program.commands); }));
  instances.as<Instance>()[0].accelerationStructureReference = clusters.address(0);
  EXPECT_ONLY(program.resubmit(), "CLASP-instance-not-blas");
}

TEST_F(TopLevel, BottomLevelSinceOverwrittenOrDestroyed) {
  Operation& intruder = program.templates(kExplicit, {.clusters = 1});
  intruder.address(0) = bottomLevel.address(1) - 128;
  program.execute(intruder);
  EXPECT_SILENT(buildFrom(bottomLevel.address(1)));
  EXPECT_ONLY(buildFrom(bottomLevel.address(0)), "CLASP-instance-not-blas");
  bottomLevel.objects->destroy();
  EXPECT_ONLY(buildFrom(bottomLevel.address(1)), "CLASP-instance-not-blas");
}

TEST_F(TopLevel, ClustersSinceRebuiltOrDestroyed) {
  clusters.storedCount() = 1;
  program.execute(clusters);
  EXPECT_SILENT(buildFrom(bottomLevel.address(1)));
  EXPECT_SILENT(buildFrom(bottomLevel.address(0), 0));
  const Messages messages = buildFrom(bottomLevel.address(0));
  EXPECT_ONLY(messages, "CLASP-instance-stale-clusters");
  EXPECT_SAYS(messages, "Rebuild the BLAS");
  program.execute(bottomLevel);
  EXPECT_SILENT(buildFrom(bottomLevel.address(0)));
  clusters.objects->destroy();
  EXPECT_ONLY(buildFrom(bottomLevel.address(0)), "stale-clusters", "stale-clusters");
}

TEST_F(TopLevel, OrdinaryStructuresAreLeftAlone) {
  const OrdinaryTriangle ordinary(program.device);
  EXPECT_SILENT(buildFrom(ordinary.structure.address));
  EXPECT_SILENT(trace(kit::RayPipeline(program.device, kRayShaders, std::nullopt)));
  EXPECT_SILENT(buildFrom(image.address));
  EXPECT_EQ(instances.as<Instance>()[1].accelerationStructureReference, image.address);
}

TEST_F(TopLevel, TracingClustersMustBeAllowed) {
  EXPECT_SILENT(buildFrom(bottomLevel.address(0)));
  EXPECT_SILENT(trace(kit::RayPipeline(program.device, kRayShaders, true)));
  const kit::RayPipeline forbidden(program.device, kRayShaders, false);
  EXPECT_ONLY(trace(forbidden), "vkCmdTraceRaysKHR-allowClusterAccelerationStructure-10578");

  const kit::Buffer extent(program.device, std::vector<uint32_t>{1, 1, 1}, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  const VkStridedDeviceAddressRegionKHR table[] = {forbidden.entry(0), forbidden.entry(1), forbidden.entry(2), {}};
  const auto traceIndirect = KIT_COMMAND(program.device, vkCmdTraceRaysIndirectKHR);
  const VkCommandBuffer commands = program.commands.handle;
  EXPECT_ONLY(
      trace(forbidden, [&] { traceIndirect(commands, table, table + 1, table + 2, table + 3, extent.address); }),
      "10578");
  const auto traceNv = KIT_COMMAND(program.device, vkCmdTraceRaysNV);
  EXPECT_ONLY(trace(forbidden, [&] { traceNv(commands, {}, 0, {}, 0, 0, {}, 0, 0, {}, 0, 0, 1, 1, 1); }), "10577");

  EXPECT_SILENT(buildFrom(0));
  EXPECT_SILENT(trace(forbidden));
}

TEST_F(TopLevel, TraceThatMayUseAnotherTopLevelIsUncheckedNotWrong) {
  const kit::Structure plain(program.device, kit::Structure::instances(instances.address), 1);
  EXPECT_SILENT(program.run([&] { plain.build(program.commands); }));
  EXPECT_SILENT(buildFrom(bottomLevel.address(0)));
  EXPECT_ONLY(trace(kit::RayPipeline(program.device, kRayShaders, false)), "CLASP-checks-incomplete");
}

}  // namespace
}  // namespace clasp::test
