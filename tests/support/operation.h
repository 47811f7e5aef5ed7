#pragma once

#include <optional>

#include "kit/buffer.h"

namespace clasp::test {

using InputInfo = VkClusterAccelerationStructureInputInfoNV;
using CommandsInfo = VkClusterAccelerationStructureCommandsInfoNV;
using Sizes = VkAccelerationStructureBuildSizesInfoKHR;
using Op = VkClusterAccelerationStructureOpTypeNV;
using Mode = VkClusterAccelerationStructureOpModeNV;

using ClusterRecord = VkClusterAccelerationStructureBuildTriangleClusterInfoNV;
using TemplateRecord = VkClusterAccelerationStructureBuildTriangleClusterTemplateInfoNV;
using InstantiateRecord = VkClusterAccelerationStructureInstantiateClusterInfoNV;
using BottomLevelRecord = VkClusterAccelerationStructureBuildClustersBottomLevelInfoNV;

inline constexpr Op kMove = VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_MOVE_OBJECTS_NV;
inline constexpr Op kBottomLevel = VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_BUILD_CLUSTERS_BOTTOM_LEVEL_NV;
inline constexpr Op kCluster = VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_BUILD_TRIANGLE_CLUSTER_NV;
inline constexpr Op kTemplate = VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_BUILD_TRIANGLE_CLUSTER_TEMPLATE_NV;
inline constexpr Op kInstantiate = VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_INSTANTIATE_TRIANGLE_CLUSTER_NV;
inline constexpr Op kGetIndices = VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_GET_CLUSTER_TEMPLATE_INDICES_NV;
inline constexpr Op kOps[] = {kMove, kBottomLevel, kCluster, kTemplate, kInstantiate, kGetIndices};

inline constexpr Mode kImplicit = VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_IMPLICIT_DESTINATIONS_NV;
inline constexpr Mode kExplicit = VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_EXPLICIT_DESTINATIONS_NV;
inline constexpr Mode kComputeSizes = VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_COMPUTE_SIZES_NV;
inline constexpr Mode kModes[] = {kImplicit, kExplicit, kComputeSizes};

/// A command's six addresses, in the order of their addressResolutionFlags bits.
enum Member : uint32_t { kImplicitData, kScratch, kAddresses, kSizes, kRecords, kCount };
inline constexpr Member kMembers[] = {kImplicitData, kScratch, kAddresses, kSizes, kRecords, kCount};

/// Well aligned, in no buffer, and fatal to read.
inline constexpr VkDeviceAddress kNowhere = 0x6A00'0000'0000;

/// One valid cluster command. Each buffer is exactly as large as it must be, and has only the usage that it needs.
class Operation : kit::Pinned {
 public:
  Operation(const kit::Device& device, kit::Placement placement, Op op, Mode mode, uint32_t records);

  /// Queries the sizes of the input as it now is, and provides memory for them.
  void allocate();
  VkDeviceAddress& member(Member which);
  /// Moves the member's value into a pointer slot.
  void makeIndirect(Member which);

  uint32_t length() const { return info.input.maxAccelerationStructureCount; }
  template <typename Record>
  Record& record(size_t index) const {
    return records.as<Record>()[index];
  }
  VkDeviceAddress& address(size_t index) const { return addresses.as<VkDeviceAddress>()[index]; }
  uint32_t& size(size_t index) const { return sizes.as<uint32_t>()[index]; }
  uint32_t& storedCount() const { return count.as<uint32_t>()[0]; }
  /// The host's view of an address in `objects`.
  std::byte* bytesAt(VkDeviceAddress at) const { return objects->as<std::byte>().data() + (at - objects->address); }

  CommandsInfo info = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_COMMANDS_INFO_NV};
  VkClusterAccelerationStructureTriangleClusterInputNV triangles = {
      VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_TRIANGLE_CLUSTER_INPUT_NV};
  VkClusterAccelerationStructureClustersBottomLevelInputNV bottomLevel = {
      VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_CLUSTERS_BOTTOM_LEVEL_INPUT_NV};
  VkClusterAccelerationStructureMoveObjectsInputNV move = {
      VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_MOVE_OBJECTS_INPUT_NV};
  Sizes needs = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};

  kit::Buffer records, addresses, sizes, count, slots;
  std::optional<kit::Buffer> scratch, objects, indices, vertices;

 private:
  const kit::Device& device_;
  kit::Placement placement_;
};

/// These go through a staging buffer if the memory is not mapped.
void upload(const kit::Device& device, const kit::Buffer& buffer, std::span<const std::byte> bytes);
std::vector<VkDeviceAddress> downloadAddresses(const kit::Device& device, const kit::Buffer& buffer);

template <typename Item>
void upload(const kit::Device& device, const kit::Buffer& buffer, const std::vector<Item>& items) {
  upload(device, buffer, std::as_bytes(std::span(items)));
}

}  // namespace clasp::test
