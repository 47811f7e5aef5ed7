// The records of cluster builds and of template builds, which share all but one field.
#include "support/program.h"

namespace clasp::test {
namespace {

struct TriangleRecords : testing::TestWithParam<Op> {
  static bool isTemplate() { return GetParam() == kTemplate; }
  static std::string id(const char* ofCluster, const char* ofTemplate = nullptr) {
    if (!isTemplate()) return std::format("BuildTriangleClusterInfoNV-{}", ofCluster);
    return std::format("BuildTriangleClusterTemplateInfoNV-{}", ofTemplate != nullptr ? ofTemplate : ofCluster);
  }

  /// Gives record 1 of a new operation vertices, and returns it.
  ClusterRecord& start(Shape shape = {}) {
    operation = isTemplate() ? &program.templates(kImplicit, shape) : &program.clusters(kImplicit, shape);
    auto& second = reinterpret_cast<ClusterRecord&>(operation->record<std::byte>(operation->info.srcInfosArray.stride));
    second.vertexBuffer = operation->vertices->address;
    return second;
  }

  Messages run() { return program.run(*operation); }
  VkDeviceAddress tail(VkDeviceSize bytes) const { return spare.address + spare.size - bytes; }

  Program program{
      {.simulator = {{"max_geometry_index", "1000"}}, .device = {.extensions = {"VK_EXT_opacity_micromap"}}}};
  kit::Buffer spare{program.device, 4096, kit::kBuildInput, "spare"};
  Operation* operation = nullptr;
};

INSTANTIATE_TEST_SUITE_P(, TriangleRecords, testing::Values(kCluster, kTemplate),
                         [](const auto& op) { return op.param == kCluster ? "Cluster" : "Template"; });

TEST_P(TriangleRecords, IdAndFlags) {
  ClusterRecord& record = start();
  record.clusterID = UINT32_MAX - 1;
  record.clusterFlags = VK_CLUSTER_ACCELERATION_STRUCTURE_CLUSTER_ALLOW_DISABLE_OPACITY_MICROMAPS_NV;
  EXPECT_SILENT(run());
  record.clusterFlags = 2;
  EXPECT_ONLY(run(), id("clusterFlags-parameter"));
  record.clusterFlags = 0;
  record.clusterID = UINT32_MAX;
  EXPECT_ONLY(run(), id("clusterID-10488", "clusterID-10497"));
}

TEST_P(TriangleRecords, CountsAgainstTheDevice) {
  ClusterRecord& record = start({4, 256, 256});
  EXPECT_SILENT(run());
  record.triangleCount = 257;
  const Messages messages = run();
  EXPECT_ONLY(messages, id("triangleCount-10489", "triangleCount-10498"));
  EXPECT_SAYS(messages, "srcInfosArray[1].triangleCount is 257, but maxTrianglesPerCluster is 256");
  EXPECT_SAYS(messages, "clusterID 101");
  EXPECT_SAYS(messages, std::format("offset {:#x} of VkBuffer", operation->info.srcInfosArray.stride));
  EXPECT_SAYS(messages, "[records]");
  record.triangleCount = 256;
  record.vertexCount = 257;
  EXPECT_ONLY(run(), id("vertexCount-10490", "vertexCount-10499"));
}

TEST_P(TriangleRecords, CountsAgainstTheInput) {
  ClusterRecord& record = start();
  record.triangleCount = 5;
  EXPECT_ONLY(run(), "CLASP-triangleCount-exceeds-input");
  record.triangleCount = 4;
  record.vertexCount = 7;
  EXPECT_ONLY(run(), "CLASP-vertexCount-exceeds-input");
}

TEST_P(TriangleRecords, TotalsAgainstTheInput) {
  start({.clusters = 300});
  operation->triangles.maxTotalTriangleCount = 1200;
  operation->triangles.maxTotalVertexCount = 1800;
  EXPECT_SILENT(run());
  --operation->triangles.maxTotalTriangleCount;
  EXPECT_ONLY(run(), "CLASP-totalTriangles-exceeds-input");
  ++operation->triangles.maxTotalTriangleCount;
  --operation->triangles.maxTotalVertexCount;
  EXPECT_ONLY(run(), "CLASP-totalVertices-exceeds-input");
}

TEST_P(TriangleRecords, IndexType) {
  ClusterRecord& record = start();
  record.indexBuffer = spare.address;
  for (uint32_t type = 0; type < 16; ++type) {
    record.indexType = type & 15;
    const bool valid = type == 1 || type == 2 || type == 4;
    EXPECT_TRUE(valid ? areOnly(run(), {}) : areOnly(run(), {id("indexType-10491", "indexType-10500")})) << type;
  }
}

TEST_P(TriangleRecords, Truncation) {
  ClusterRecord& record = start();
  record.positionTruncateBitCount = 32;
  EXPECT_SILENT(run());
  record.positionTruncateBitCount = 33;
  EXPECT_ONLY(run(), id("positionTruncateBitCount-10493", "positionTruncateBitCount-10502"));
  record.positionTruncateBitCount = 8;
  operation->info.srcInfosArray.deviceAddress += operation->info.srcInfosArray.stride;
  operation->storedCount() = 1;
  operation->triangles.minPositionTruncateBitCount = 8;
  EXPECT_SILENT(run());
  record.positionTruncateBitCount = 7;
  EXPECT_ONLY(run(), id("positionTruncateBitCount-10493", "positionTruncateBitCount-10502"));
}

TEST_P(TriangleRecords, Strides) {
  ClusterRecord& record = start();
  record.indexBuffer = spare.address;
  record.indexType = 2;
  record.indexBufferStride = 6;
  record.vertexBufferStride = 20;
  EXPECT_SILENT(run());
  record.indexBufferStride = 5;
  EXPECT_ONLY(run(), id("indexBufferStride-10494", "indexBufferStride-10503"));
  record.indexBufferStride = 0;
  record.vertexBufferStride = 14;
  EXPECT_ONLY(run(), id("vertexBufferStride-10495", "vertexBufferStride-10504"));
  operation->triangles.vertexFormat = VK_FORMAT_R16G16B16A16_SFLOAT;
  EXPECT_SILENT(run());
}

TEST_P(TriangleRecords, GeometryIndex) {
  ClusterRecord& record = start();
  operation->triangles.maxGeometryIndexValue = 1000;
  record.baseGeometryIndexAndGeometryFlags = {.geometryIndex = 1000, .geometryFlags = 7};
  EXPECT_SILENT(run());
  record.baseGeometryIndexAndGeometryFlags.geometryIndex = 1001;
  EXPECT_ONLY(run(), id("baseGeometryIndex-10496", "baseGeometryIndex-10506"));

  record.baseGeometryIndexAndGeometryFlags.geometryIndex = 990;
  record.geometryIndexAndFlagsBuffer = spare.address;
  std::ranges::fill(spare.as<uint32_t>(), 10);
  EXPECT_SILENT(run());
  operation->triangles.maxGeometryIndexValue = 999;
  EXPECT_ONLY(run(), "CLASP-geometryIndex-exceeds-input");
  std::ranges::fill(spare.as<uint32_t>(), 11);
  EXPECT_ONLY(run(), id("baseGeometryIndex-10496", "baseGeometryIndex-10506"));
}

TEST_P(TriangleRecords, ReservedGeometryBits) {
  ClusterRecord& record = start();
  record.baseGeometryIndexAndGeometryFlags.reserved = 16;
  EXPECT_ONLY(run(), "reserved-10487");
  record.baseGeometryIndexAndGeometryFlags.reserved = 0;
  record.geometryIndexAndFlagsBuffer = spare.address;
  std::ranges::fill(spare.as<uint32_t>().first(4), 7U << 29);
  EXPECT_SILENT(run());
  spare.as<uint32_t>()[3] |= 1U << 24;
  const Messages messages = run();
  EXPECT_ONLY(messages, "reserved-10487");
  EXPECT_SAYS(messages, "geometryIndexAndFlagsBuffer[3].reserved is 1");
}

TEST_P(TriangleRecords, DistinctGeometries) {
  start().geometryIndexAndFlagsBuffer = spare.address;
  operation->triangles.maxGeometryIndexValue = 1000;
  operation->triangles.maxClusterUniqueGeometryCount = 2;
  std::ranges::copy(std::array{5U, 900U, 5U, 900U}, spare.as<uint32_t>().begin());
  EXPECT_SILENT(run());
  spare.as<uint32_t>()[3] = 6;
  EXPECT_ONLY(run(), "CLASP-geometryCount-exceeds-input");
}

TEST_P(TriangleRecords, DistinctIndices) {
  start().vertexCount = 5;
  const Messages messages = run();
  EXPECT_ONLY(messages, "CLASP-indices-exceed-vertexCount");
  EXPECT_SAYS(messages, "6 distinct indices, but vertexCount is 5");
}

TEST_P(TriangleRecords, Micromaps) {
  ClusterRecord& record = start();
  record.opacityMicromapArray = spare.address;
  EXPECT_ONLY(run(), id("opacityMicromapArray-10881", "opacityMicromapArray-10882"));
  operation->info.input.flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_CLUSTER_OPACITY_MICROMAPS_BIT_NV;
  operation->allocate();
  EXPECT_SILENT(run());
  record.opacityMicromapIndexBuffer = tail(8);
  EXPECT_ONLY(run(), id("opacityMicromapIndexType-10492", "opacityMicromapIndexType-10501"));
  record.opacityMicromapIndexType = 2;
  EXPECT_SILENT(run());
  record.opacityMicromapIndexBuffer = tail(6);
  EXPECT_ONLY(run(), "CLASP-triangleData-overrun");
  record.opacityMicromapIndexBuffer = record.opacityMicromapArray = kNowhere;
  EXPECT_ONLY(run(), id("opacityMicromapArray-parameter"), id("opacityMicromapIndexBuffer-parameter"));
}

TEST_P(TriangleRecords, AddressesMustBeInBuffers) {
  ClusterRecord& record = start();
  for (const auto& [field, rule] : {std::pair{&record.indexBuffer, "indexBuffer-parameter"},
                                    {&record.vertexBuffer, "vertexBuffer-parameter"},
                                    {&record.geometryIndexAndFlagsBuffer, "geometryIndexAndFlagsBuffer-parameter"}}) {
    const Change change(*field, kNowhere);
    EXPECT_ONLY(run(), id(rule));
  }
  record.vertexBuffer = 0;
  EXPECT_TRUE(isTemplate() ? areOnly(run(), {}) : areOnly(run(), {id("vertexBuffer-parameter")}));
}

TEST_P(TriangleRecords, ArraysMustEndInsideTheirBuffers) {
  ClusterRecord& record = start();
  const std::tuple<VkDeviceAddress*, VkDeviceSize, const char*> cases[] = {
      {&record.indexBuffer, 12, "CLASP-indices-overrun"},
      {&record.vertexBuffer, 72, "CLASP-vertices-overrun"},
      {&record.geometryIndexAndFlagsBuffer, 16, "CLASP-triangleData-overrun"}};
  for (const auto& [field, bytes, rule] : cases) {
    const Change change(*field, tail(bytes));
    EXPECT_SILENT(run());
    ++*field;
    EXPECT_ONLY(run(), rule);
  }
}

TEST(TemplateRecords, BoundingBox) {
  Program program;
  const Operation& operation = program.templates();
  const kit::Buffer box(program.device, 32 + 24, kit::kBuildInput);
  const kit::Buffer cramped(program.device, 23, kit::kBuildInput);
  VkDeviceAddress& limit = operation.record<TemplateRecord>(2).instantiationBoundingBoxLimit;
  limit = box.address + 32;
  EXPECT_SILENT(program.run(operation));
  limit = box.address + 16;
  EXPECT_ONLY(program.run(operation), "instantiationBoundingBoxLimit-10505");
  for (const VkDeviceAddress address : {kNowhere, cramped.address}) {
    limit = address;
    EXPECT_ONLY(program.run(operation), "instantiationBoundingBoxLimit-parameter");
  }
}

}  // namespace
}  // namespace clasp::test
