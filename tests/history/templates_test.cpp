// Records that name a template.
#include <cmath>

#include "support/program.h"

namespace clasp::test {
namespace {

struct TemplateUse : testing::Test {
  /// Builds the templates as they now are, and instantiates them.
  InstantiateRecord& instantiate(Mode mode = kImplicit) {
    operation = &program.instantiation(program.execute(templates), mode);
    return operation->record<InstantiateRecord>(1);
  }
  Messages run() { return program.run(*operation); }

  Program program{{.simulator = {{"max_geometry_index", "1000"}}}};
  Operation& templates = program.templates();
  TemplateRecord& source = templates.record<TemplateRecord>(1);
  Operation* operation = nullptr;
};

TEST_F(TemplateUse, InstantiationNeedsATemplate) {
  const Operation& clusters = program.execute(program.clusters());
  VkDeviceAddress& address = instantiate().clusterTemplateAddress;
  address += 32;
  Messages messages = run();
  EXPECT_ONLY(messages, "CLASP-instantiate-not-template");
  EXPECT_SAYS(messages, "32 bytes into a 128-byte template");
  address = clusters.address(0);
  messages = run();
  EXPECT_ONLY(messages, "CLASP-instantiate-not-template");
  EXPECT_SAYS(messages, "it holds a 384-byte cluster");
  address = kNowhere;
  EXPECT_ONLY(run(), "InstantiateClusterInfoNV-clusterTemplateAddress-parameter");
}

TEST_F(TemplateUse, IndicesNeedATemplate) {
  const Operation& clusters = program.execute(program.clusters());
  operation = &program.templateIndices(program.execute(templates));
  EXPECT_SILENT(run());
  operation->record<VkDeviceAddress>(2) = clusters.address(0);
  EXPECT_ONLY(run(), "clusterTemplateAddress-10833");
  operation->record<VkDeviceAddress>(2) = kNowhere;
  EXPECT_ONLY(run(), "GetTemplateIndicesInfoNV-clusterTemplateAddress-parameter");
}

TEST_F(TemplateUse, ReservedBits) {
  instantiate().reserved = 1;
  EXPECT_ONLY(run(), "reserved-10509");
}

TEST_F(TemplateUse, VerticesComeFromTheRecordOrTheTemplate) {
  instantiate().vertexBuffer = {};
  EXPECT_ONLY(run(), "vertexBuffer-10507");
  instantiate(kComputeSizes).vertexBuffer = {};
  EXPECT_SILENT(run());
  source.vertexBuffer = templates.vertices->address;
  instantiate().vertexBuffer = {};
  EXPECT_ONLY(run(), "CLASP-instantiate-without-vertices");
}

TEST_F(TemplateUse, VerticesMustBeInABuffer) {
  VkDeviceAddress& start = instantiate().vertexBuffer.startAddress;
  start = operation->vertices->address + operation->vertices->size - 72;
  EXPECT_SILENT(run());
  start += 4;
  EXPECT_ONLY(run(), "CLASP-vertices-overrun");
  start = kNowhere;
  EXPECT_ONLY(run(), "VkStridedDeviceAddressNV-startAddress-parameter");
}

TEST_F(TemplateUse, AStrideOfZeroMeansPacked) {
  VkStridedDeviceAddressNV& vertices = instantiate().vertexBuffer;
  vertices = {operation->vertices->address + operation->vertices->size - 72, 0};
  EXPECT_SILENT(run());
  vertices.startAddress += 4;
  EXPECT_ONLY(run(), "CLASP-vertices-overrun");
}

TEST_F(TemplateUse, VertexFormatIsTheTemplates) {
  instantiate();
  operation->storedCount() = 1;
  operation->triangles.vertexFormat = VK_FORMAT_R32G32_SFLOAT;
  const Messages messages = run();
  EXPECT_ONLY(messages, "vertexBuffer-10508");
  EXPECT_SAYS(messages, "was built for VK_FORMAT_R32G32B32_SFLOAT");
}

TEST_F(TemplateUse, GeometryIndexOffsetIsSigned) {
  templates.triangles.maxGeometryIndexValue = 1000;
  source.baseGeometryIndexAndGeometryFlags.geometryIndex = 10;
  InstantiateRecord& record = instantiate();
  const auto runWithOffset = [&](int32_t offset) {
    record.geometryIndexOffset = static_cast<uint32_t>(offset) & 0xFFFFFF;
    return run();
  };
  EXPECT_SILENT(runWithOffset(990));
  EXPECT_SILENT(runWithOffset(-10));
  EXPECT_ONLY(runWithOffset(991), "geometryIndexOffset-10510");
  EXPECT_ONLY(runWithOffset(-11), "geometryIndexOffset-10510");
  operation->triangles.maxGeometryIndexValue = 999;
  EXPECT_ONLY(runWithOffset(990), "CLASP-geometryIndex-exceeds-input");
}

TEST_F(TemplateUse, TemplatesMustFitTheInput) {
  instantiate().clusterIdOffset = 5000;
  operation->triangles.maxTotalTriangleCount = 15;
  EXPECT_ONLY(run(), "CLASP-totalTriangles-exceeds-input");
  operation->info.srcInfosArray.deviceAddress += sizeof(InstantiateRecord);
  operation->storedCount() = 1;
  --operation->triangles.maxClusterTriangleCount;
  --operation->triangles.maxClusterVertexCount;
  const Messages messages = run();
  EXPECT_ONLY(messages, "CLASP-triangleCount-exceeds-input", "CLASP-vertexCount-exceeds-input");
  EXPECT_SAYS(messages, "clusterID 5101");
}

TEST_F(TemplateUse, ReferencedVerticesStayInsideTheBounds) {
  kit::Buffer box(program.device, std::vector<float>{-1, -2, -3, 1, 2, 3}, kit::kBuildInput);
  source.instantiationBoundingBoxLimit = box.address;
  std::ranges::replace(templates.indices->as<uint8_t>(), 4, 5);
  instantiate();
  // The box is read when the template is built.
  box.destroy();
  const auto positions = operation->vertices->as<std::array<float, 3>>().subspan(6);
  positions[0] = {-1, -2, -3};
  positions[4] = {1e9F, 1e9F, 1e9F};
  positions[5] = {1, 2, 3};
  EXPECT_SILENT(run());
  positions[5][1] = std::nextafter(2.0F, 3.0F);
  const Messages messages = run();
  EXPECT_ONLY(messages, "CLASP-instantiate-outside-bounds");
  EXPECT_SAYS(messages, "Vertex 5 of pCommandInfos->srcInfosArray[1].vertexBuffer has y = 2.0000002, beyond 2");
}

TEST_F(TemplateUse, BoundsOfSixteenBitVertices) {
  const kit::Buffer box(program.device, std::vector<float>{-1, -1, -1, 1, 1, 0.5F}, kit::kBuildInput);
  source.instantiationBoundingBoxLimit = box.address;
  for (const auto& [format, half] :
       {std::pair<VkFormat, uint16_t>{VK_FORMAT_R16G16B16A16_SFLOAT, 0x3800}, {VK_FORMAT_R16G16B16A16_SNORM, 16383}}) {
    templates.triangles.vertexFormat = format;
    instantiate().vertexBuffer = {templates.vertices->address, 8};
    uint16_t& z = templates.vertices->as<uint16_t>()[4 * 3 + 2];
    z = half;
    EXPECT_SILENT(run());
    ++z;
    EXPECT_ONLY(run(), "CLASP-instantiate-outside-bounds");
  }
}

TEST_F(TemplateUse, FactsFollowAMove) {
  const Operation& moved = program.execute(program.move(program.execute(templates)));
  operation = &program.instantiation(templates);
  for (size_t i = 0; i < 4; ++i) operation->record<InstantiateRecord>(i).clusterTemplateAddress = moved.address(i);
  EXPECT_SILENT(run());
  operation->record<InstantiateRecord>(3).vertexBuffer = {};
  EXPECT_ONLY(run(), "10507");
}

}  // namespace
}  // namespace clasp::test
