#include "support/builders.h"

#include "kit/commands.h"

namespace clasp::test {

VkDeviceAddress Builders::addVertices(Operation& operation) const {
  const VkDeviceSize count = VkDeviceSize{operation.length()} * operation.triangles.maxClusterVertexCount;
  return operation.vertices
      .emplace(device_, count * kVertexBytes, kit::kBuildInput | kit::kTransfer, "vertices", placement_)
      .address;
}

template <typename Record>
Operation& Builders::fromTriangles(Op op, Mode mode, Shape shape) {
  Operation& operation = operations_.emplace_back(device_, placement_, op, mode, shape.clusters);
  operation.triangles.vertexFormat = VK_FORMAT_R32G32B32_SFLOAT;
  operation.triangles.maxClusterUniqueGeometryCount = 1;
  operation.triangles.maxClusterTriangleCount = shape.triangles;
  operation.triangles.maxClusterVertexCount = shape.vertices;
  // One cluster to spare, so that a record which is too large breaks only its own rule.
  operation.triangles.maxTotalTriangleCount = (shape.clusters + 1) * shape.triangles;
  operation.triangles.maxTotalVertexCount = (shape.clusters + 1) * shape.vertices;

  const size_t each = size_t{3} * shape.triangles;
  std::vector<uint8_t> indices(each * shape.clusters);
  for (size_t i = 0; i < indices.size(); ++i) {
    indices[i] = i < each ? static_cast<uint8_t>((i / 3 + i % 3) % shape.vertices) : indices[i - each];
  }
  operation.indices.emplace(device_, indices.size(), kit::kBuildInput | kit::kTransfer, "indices", placement_);
  upload(device_, *operation.indices, indices);

  const VkDeviceAddress vertices = addVertices(operation);
  std::vector<Record> records(shape.clusters);
  for (uint32_t i = 0; i < shape.clusters; ++i) {
    records[i] = {
        .clusterID = kFirstClusterId + i,
        .triangleCount = shape.triangles & 0x1FF,
        .vertexCount = shape.vertices & 0x1FF,
        .indexType = VK_CLUSTER_ACCELERATION_STRUCTURE_INDEX_FORMAT_8BIT_NV,
        .indexBuffer = operation.indices->address + i * each,
        .vertexBuffer = op == kCluster ? vertices + VkDeviceSize{i} * shape.vertices * kVertexBytes : 0,
    };
  }
  upload(device_, operation.records, records);
  operation.allocate();
  return operation;
}

Operation& Builders::clusters(Mode mode, Shape shape) { return fromTriangles<ClusterRecord>(kCluster, mode, shape); }

Operation& Builders::templates(Mode mode, Shape shape) { return fromTriangles<TemplateRecord>(kTemplate, mode, shape); }

Operation& Builders::instantiation(const Operation& templates, Mode mode) {
  Operation& operation = operations_.emplace_back(device_, placement_, kInstantiate, mode, templates.length());
  operation.triangles = templates.triangles;
  const VkDeviceAddress vertices = addVertices(operation);
  std::vector<InstantiateRecord> records;
  for (const VkDeviceAddress source : downloadAddresses(device_, templates.addresses)) {
    const VkDeviceSize offset = records.size() * operation.triangles.maxClusterVertexCount * kVertexBytes;
    records.push_back({.clusterTemplateAddress = source, .vertexBuffer = {vertices + offset, kVertexBytes}});
  }
  upload(device_, operation.records, records);
  operation.allocate();
  return operation;
}

Operation& Builders::templateIndices(const Operation& templates, Mode mode) {
  Operation& operation = operations_.emplace_back(device_, placement_, kGetIndices, mode, templates.length());
  operation.triangles = templates.triangles;
  upload(device_, operation.records, downloadAddresses(device_, templates.addresses));
  operation.allocate();
  return operation;
}

Operation& Builders::bottomLevel(const Operation& clusters, Mode mode, uint32_t structures) {
  Operation& operation = operations_.emplace_back(device_, placement_, kBottomLevel, mode, structures);
  const uint32_t each = clusters.length() / structures;
  operation.bottomLevel.maxClusterCountPerAccelerationStructure = each;
  operation.bottomLevel.maxTotalClusterCount = clusters.length();
  std::vector<BottomLevelRecord> records(structures);
  for (size_t i = 0; i < structures; ++i) {
    records[i] = {each, sizeof(VkDeviceAddress), clusters.addresses.address + i * each * sizeof(VkDeviceAddress)};
  }
  upload(device_, operation.records, records);
  operation.allocate();
  return operation;
}

Operation& Builders::move(const Operation& source, Mode mode) {
  Operation& operation = operations_.emplace_back(device_, placement_, kMove, mode, source.length());
  const Op made = source.info.input.opType;
  operation.move.type = made == kMove          ? source.move.type
                        : made == kBottomLevel ? VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_CLUSTERS_BOTTOM_LEVEL_NV
                        : made == kTemplate    ? VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_TRIANGLE_CLUSTER_TEMPLATE_NV
                                               : VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_TRIANGLE_CLUSTER_NV;
  operation.move.noMoveOverlap = VK_TRUE;
  operation.move.maxMovedBytes = source.objects->size;
  upload(device_, operation.records, downloadAddresses(device_, source.addresses));
  operation.allocate();
  return operation;
}

Operation& Builders::any(Op op, Mode mode) {
  switch (op) {
    case kMove: return move(execute(clusters()), mode);
    case kBottomLevel: return bottomLevel(execute(clusters()), mode);
    case kCluster: return clusters(mode);
    case kTemplate: return templates(mode);
    case kInstantiate: return instantiation(execute(templates()), mode);
    default: return templateIndices(execute(templates()), mode);
  }
}

Operation& Builders::execute(Operation& operation) const {
  const kit::Commands commands(device_);
  commands.begin();
  commands.build(operation.info);
  commands.finish();
  return operation;
}

}  // namespace clasp::test
