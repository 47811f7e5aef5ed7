#include "tracing/cluster_scene.h"

#include <cstring>

namespace clasp::test {
namespace {

/// Each operation declares this many records more than the device's count says.
constexpr uint32_t kSpareRecords = 5;

void copyAddress(const kit::Commands& commands, const Operation& from, size_t index, const kit::Buffer& to,
                 size_t offset) {
  const VkBufferCopy region = {index * sizeof(VkDeviceAddress), offset, sizeof(VkDeviceAddress)};
  vkCmdCopyBuffer(commands.handle, from.addresses.handle, to.handle, 1, &region);
}

}  // namespace

Operation& ClusterScene::add(Op op, uint32_t records) {
  Operation& operation =
      operations.emplace_back(device_, kit::Placement::kMapped, op, kImplicit, records + kSpareRecords);
  operation.storedCount() = 0;
  return operation;
}

void ClusterScene::addMove(VkClusterAccelerationStructureTypeNV type) {
  const Operation& source = operations.back();
  Operation& move = add(kMove, source.length() - kSpareRecords);
  move.move = {move.move.sType, nullptr, type, VK_FALSE, source.objects->size};
  move.allocate();
}

ClusterScene::ClusterScene(const kit::Device& device, const RandomMesh& mesh, const Encoding& encoding, Route route,
                           bool moves)
    : inputs(device, mesh.bytes, kit::kAnyUse), device_(device) {
  constexpr uint32_t kCount = RandomMesh::kClusters;
  constexpr uint32_t kMost = RandomMesh::kMostTriangles + 2;
  Operation& first = add(route == Route::kDirect ? kCluster : kTemplate, kCount);
  first.triangles = {first.triangles.sType, nullptr,       encoding.format, kHitGroups, kMost, kMost, kMost,
                     kCount * kMost,        kCount * kMost};
  for (uint32_t i = 0; i < kCount; ++i) {
    ClusterRecord record = mesh.records[i];
    record.indexBuffer += inputs.address;
    record.vertexBuffer = route == Route::kInstantiated ? 0 : record.vertexBuffer + inputs.address;
    if (record.geometryIndexAndFlagsBuffer != 0) record.geometryIndexAndFlagsBuffer += inputs.address;
    std::memcpy(&first.record<char>(i * first.info.srcInfosArray.stride), &record, sizeof record);
  }
  first.allocate();

  if (route != Route::kDirect) {
    if (moves) addMove(VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_TRIANGLE_CLUSTER_TEMPLATE_NV);
    Operation& instantiation = add(kInstantiate, kCount);
    instantiation.triangles = first.triangles;
    for (uint32_t i = 0; i < kCount; ++i) {
      auto& record = instantiation.record<InstantiateRecord>(i) = {kIdOffset, kGeometryOffset};
      if (route != Route::kInstantiated) continue;
      record.vertexBuffer = {inputs.address + mesh.records[i].vertexBuffer, mesh.records[i].vertexBufferStride};
    }
    instantiation.allocate();
  }
  if (moves) addMove(VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_TRIANGLE_CLUSTER_NV);

  const VkDeviceAddress references = operations.back().addresses.address;
  Operation& bottomLevel = add(kBottomLevel, 2);
  bottomLevel.bottomLevel = {bottomLevel.bottomLevel.sType, nullptr, 100, 50};
  for (size_t i = 0; i < 2; ++i) bottomLevel.record<BottomLevelRecord>(i) = {kCount / 2, 16, references + 8 * i};
  bottomLevel.allocate();
  if (moves) addMove(VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_CLUSTERS_BOTTOM_LEVEL_NV);
}

void ClusterScene::record(const kit::Commands& commands, bool erases) const {
  const auto erase = [&](const kit::Buffer& buffer) {
    if (erases) vkCmdFillBuffer(commands.handle, buffer.handle, 0, VK_WHOLE_SIZE, 0xDEADBEEF);
  };
  for (const Operation* previous = nullptr; const Operation& operation : operations) {
    const Op op = operation.info.input.opType;
    const uint32_t count = operation.length() - kSpareRecords;
    vkCmdFillBuffer(commands.handle, operation.count.handle, 0, 4, count);
    for (size_t i = 0; i < count && (op == kMove || op == kInstantiate); ++i) {
      const size_t offset = op == kMove ? 0 : offsetof(InstantiateRecord, clusterTemplateAddress);
      copyAddress(commands, *previous, i, operation.records, i * operation.info.srcInfosArray.stride + offset);
    }
    commands.barrier();
    commands.build(operation.info);
    commands.barrier();
    if (op == kMove || op == kInstantiate) erase(*previous->objects);
    if (op == kCluster || op == kInstantiate) erase(inputs);
    if (op == kBottomLevel) erase(previous->addresses);
    commands.barrier();
    previous = &operation;
  }
}

void ClusterScene::refer(const kit::Commands& commands, uint32_t bottomLevel, const kit::Buffer& instances,
                         uint32_t instance) const {
  using Instance = VkAccelerationStructureInstanceKHR;
  copyAddress(commands, operations.back(), bottomLevel, instances,
              instance * sizeof(Instance) + offsetof(Instance, accelerationStructureReference));
  commands.barrier();
}

}  // namespace clasp::test
