// Rules that only Direct3D's documents on the same hardware state.
#include <cmath>

#include "support/scene.h"

namespace clasp::test {
namespace {

constexpr VkFlags kMicromaps = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_CLUSTER_OPACITY_MICROMAPS_BIT_NV;

Operation& withFlags(Operation& operation, VkFlags flags) {
  operation.info.input.flags = flags;
  operation.allocate();
  return operation;
}

struct Direct3D : testing::Test {
  Program program{
      {.simulator = {{"max_geometry_index", "1000"}}, .device = {.extensions = {"VK_EXT_opacity_micromap"}}}};
  kit::Buffer spare{program.device, 4096, kit::kAnyUse, "spare"};
  Operation& clusters = program.clusters();
  ClusterRecord& record = clusters.record<ClusterRecord>(1);
};

TEST_F(Direct3D, FlagsPreferOneThing) {
  clusters.info.input.flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR;
  EXPECT_SILENT(program.query(clusters));
  clusters.info.input.flags |= VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR;
  EXPECT_ONLY(program.query(clusters), "CLASP-flags-conflict");
  // The sizes are still known.
  clusters.info.scratchData = spare.address + 4096 - 256;
  clusters.info.input.maxAccelerationStructureCount = 400;
  clusters.info.dstImplicitData = clusters.objects->address;
  EXPECT_ONLY(program.record(clusters), "CLASP-flags-conflict", "12300", "12310");
}

TEST_F(Direct3D, DeclaredMaximaFitTheDevice) {
  clusters.triangles.maxGeometryIndexValue = 1000;
  clusters.triangles.maxClusterUniqueGeometryCount = 256;
  EXPECT_SILENT(program.query(clusters));
  ++clusters.triangles.maxGeometryIndexValue;
  ++clusters.triangles.maxClusterUniqueGeometryCount;
  EXPECT_ONLY(program.query(clusters), "CLASP-input-exceeds-limit", "CLASP-input-exceeds-limit");
}

TEST_F(Direct3D, InputsAreAlignedToTheirComponents) {
  withFlags(clusters, kMicromaps);
  record.indexType = record.opacityMicromapIndexType = 2;
  record.indexBuffer = spare.address;
  const std::pair<VkDeviceAddress*, VkDeviceSize> cases[] = {{&record.indexBuffer, 2},
                                                             {&record.vertexBuffer, 4},
                                                             {&record.geometryIndexAndFlagsBuffer, 4},
                                                             {&record.opacityMicromapIndexBuffer, 2},
                                                             {&record.opacityMicromapArray, 128}};
  for (const auto& [field, alignment] : cases) {
    const Change change(*field, spare.address + alignment);
    EXPECT_SILENT(program.run(clusters));
    *field += alignment / 2;
    const Messages messages = program.run(clusters);
    EXPECT_ONLY(messages, "CLASP-input-misaligned");
    EXPECT_SAYS(messages, std::format("multiples of {},", alignment));
  }
  record.geometryIndexAndFlagsBuffer = spare.address;
  record.geometryIndexAndFlagsBufferStride = 6;
  EXPECT_ONLY(program.run(clusters), "CLASP-input-misaligned");
}

TEST_F(Direct3D, TablesOfAddressesAreAlignedToEight) {
  const Operation& bottomLevel = program.bottomLevel(clusters);
  clusters.info.dstAddressesArray = {spare.address + 8, 24};
  EXPECT_SILENT(program.run(clusters));
  clusters.info.dstAddressesArray = {spare.address + 8, 12};
  EXPECT_ONLY(program.run(clusters), "CLASP-input-misaligned");
  bottomLevel.record<BottomLevelRecord>(0) = {2, 12, spare.address + 8};
  bottomLevel.storedCount() = 1;
  EXPECT_ONLY(program.run(bottomLevel), "CLASP-input-misaligned");
}

TEST_F(Direct3D, VerticesDoNotOverlap) {
  record.vertexBufferStride = 12;
  EXPECT_SILENT(program.run(clusters));
  record.vertexBufferStride = 8;
  EXPECT_ONLY(program.run(clusters), "CLASP-vertex-stride-short");
  const Operation& instantiation = program.any(kInstantiate, kImplicit);
  auto& vertices = instantiation.record<InstantiateRecord>(0).vertexBuffer;
  vertices.strideInBytes = 8;
  EXPECT_ONLY(program.run(instantiation), "CLASP-vertex-stride-short");
  vertices.strideInBytes = 14;
  EXPECT_ONLY(program.run(instantiation), "CLASP-input-misaligned");
}

TEST_F(Direct3D, GeometriesAreCountedWithTheirFlags) {
  constexpr uint32_t kOpaque = 1U << 31;
  record.geometryIndexAndFlagsBuffer = spare.address;
  spare.as<uint32_t>()[2] = kOpaque;
  const Messages messages = program.run(clusters);
  EXPECT_ONLY(messages, "CLASP-geometryCount-exceeds-input");
  EXPECT_FALSE(messages.at(0).isError());
  record.baseGeometryIndexAndGeometryFlags.geometryFlags = 4;
  EXPECT_SILENT(program.run(clusters));
  record.baseGeometryIndexAndGeometryFlags.geometryFlags = 0;
  clusters.triangles.maxClusterUniqueGeometryCount = 2;
  EXPECT_SILENT(program.run(withFlags(clusters, 0)));
}

TEST_F(Direct3D, OffsetsStayInsideWhatTheTemplateDeclared) {
  Operation& templates = program.templates();
  templates.triangles.maxGeometryIndexValue = 7;
  Operation& instantiation = program.instantiation(program.execute(withFlags(templates, 0)));
  instantiation.triangles.maxGeometryIndexValue = 100;
  auto& offsets = instantiation.record<InstantiateRecord>(0);
  offsets.geometryIndexOffset = 7;
  offsets.clusterIdOffset = UINT32_MAX - Builders::kFirstClusterId - 1;
  EXPECT_SILENT(program.run(withFlags(instantiation, 0)));
  offsets.geometryIndexOffset = 8;
  ++offsets.clusterIdOffset;
  EXPECT_ONLY(program.run(instantiation), "CLASP-geometryIndex-exceeds-template",
              "CLASP-instantiate-clusterID-reserved");
}

TEST_F(Direct3D, BoundsAreABox) {
  const Operation& templates = program.templates();
  templates.record<TemplateRecord>(0).instantiationBoundingBoxLimit = spare.address;
  EXPECT_SILENT(program.run(templates));
  for (const float minimum : {0.001F, NAN, -INFINITY}) {
    spare.as<float>()[1] = minimum;
    const Messages messages = program.run(templates);
    EXPECT_ONLY(messages, "CLASP-bounds-not-a-box");
    EXPECT_SAYS(messages, "has y from");
    EXPECT_SILENT(program.run(program.instantiation(templates)));
  }
}

TEST_F(Direct3D, TheMicromapFlagFollowsTheObjects) {
  record.opacityMicromapIndexBuffer = spare.address;
  record.opacityMicromapIndexType = 2;
  EXPECT_ONLY(program.run(clusters), "CLASP-micromap-flag-missing");
  Operation& templates = withFlags(program.templates(), kMicromaps);
  templates.record<TemplateRecord>(2).opacityMicromapArray = spare.address;
  const Operation* source = &program.execute(templates);
  for (const Op op : {kInstantiate, kMove, kBottomLevel, kMove}) {
    Operation& next = op == kInstantiate ? program.instantiation(*source)
                      : op == kMove      ? program.move(*source)
                                         : program.bottomLevel(*source);
    EXPECT_ONLY(program.run(next), "CLASP-micromap-flag-missing") << op;
    EXPECT_SILENT(program.run(withFlags(next, kMicromaps)));
    source = &next;
  }
}

TEST_F(Direct3D, InstancesDisableMicromapsOnlyWhereAllowed) {
  const Scene scene(program);
  record.opacityMicromapArray = spare.address;
  const auto build = [&](VkGeometryInstanceFlagsKHR flags) {
    program.execute(withFlags(clusters, kMicromaps));
    scene.set(0, program.execute(withFlags(program.bottomLevel(clusters, kImplicit, 1), kMicromaps)).address(0));
    scene.instances.as<Scene::Instance>()[0].flags = flags & 0xFF;
    return program.run([&] { scene.topLevel.build(program.commands); });
  };
  EXPECT_SILENT(build(0));
  EXPECT_ONLY(build(VK_GEOMETRY_INSTANCE_DISABLE_OPACITY_MICROMAPS_BIT_EXT), "CLASP-instance-disables-micromaps");
  record.clusterFlags = VK_CLUSTER_ACCELERATION_STRUCTURE_CLUSTER_ALLOW_DISABLE_OPACITY_MICROMAPS_NV;
  EXPECT_SILENT(build(VK_GEOMETRY_INSTANCE_DISABLE_OPACITY_MICROMAPS_BIT_EXT));
}

TEST(Direct3DDataAccess, AgreesWithinABottomLevel) {
  if (const Program probe(hostOnly());
      !kit::offers(probe.device.physical, VK_KHR_RAY_TRACING_POSITION_FETCH_EXTENSION_NAME)) {
    GTEST_SKIP() << "No position fetch";
  }
  constexpr VkFlags kAccess = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_BIT_KHR;
  Program program({.device = {.extensions = {VK_KHR_RAY_TRACING_POSITION_FETCH_EXTENSION_NAME}}});
  const Operation& plain = program.execute(program.clusters());
  const Operation& direct = program.execute(withFlags(program.clusters(), kAccess));
  // An instantiation needs no flag of its own.
  const Operation& inherited =
      program.execute(program.instantiation(program.execute(withFlags(program.templates(), kAccess))));
  const Operation& mixed = program.bottomLevel(direct, kImplicit, 1);
  direct.address(0) = inherited.address(0);
  EXPECT_SILENT(program.run(mixed));
  direct.address(3) = plain.address(0);
  EXPECT_ONLY(program.run(mixed), "CLASP-data-access-mixed");
  plain.address(3) = direct.address(1);
  EXPECT_ONLY(program.run(program.bottomLevel(plain, kImplicit, 1)), "CLASP-data-access-mixed");
}

}  // namespace
}  // namespace clasp::test
