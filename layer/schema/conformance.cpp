// Compares the schema with Vulkan's headers. It has no code: it compiles or it does not.
#include <vulkan/vulkan_core.h>

#include <array>
#include <bit>
#include <cstddef>

#include "schema/records.h"

namespace clasp::schema {
namespace {

using Cluster = VkClusterAccelerationStructureBuildTriangleClusterInfoNV;
using Template = VkClusterAccelerationStructureBuildTriangleClusterTemplateInfoNV;
using Instantiation = VkClusterAccelerationStructureInstantiateClusterInfoNV;
using BottomLevel = VkClusterAccelerationStructureBuildClustersBottomLevelInfoNV;
using Move = VkClusterAccelerationStructureMoveObjectsInfoNV;
using IndexRequest = VkClusterAccelerationStructureGetTemplateIndicesInfoNV;
using Geometry = VkClusterAccelerationStructureGeometryIndexAndGeometryFlagsNV;
using Instance = VkAccelerationStructureInstanceKHR;

/// Sets exactly the field's bits in a record, and then all the others, and sees what `read` makes of each.
template <typename Record, typename Read>
consteval bool isAt([[maybe_unused]] Field field, [[maybe_unused]] Read read) {
#ifdef __clang__
  return true;  // Clang cannot cast to bit-fields at compile time.
#else
  std::array<uint8_t, sizeof(Record)> bytes{};
  for (uint32_t bit = field.offset; bit < field.offset + field.width; ++bit) bytes.at(bit / 8) |= uint8_t(1 << bit % 8);
  const bool filled = read(std::bit_cast<Record>(bytes)) == UINT64_MAX >> (64 - field.width);
  for (uint8_t& byte : bytes) byte = uint8_t(~byte);
  return filled && read(std::bit_cast<Record>(bytes)) == 0;
#endif
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is a member's name.
#define CLASP_IS_AT(Record, member, field) isAt<Record>(field, [](const Record& r) -> uint64_t { return r.member; })

template <typename Record>
consteval bool hasTriangleFields() {
  static_assert(CLASP_IS_AT(Record, clusterID, kClusterIdField));
  static_assert(CLASP_IS_AT(Record, clusterFlags, kClusterFlagsField));
  static_assert(CLASP_IS_AT(Record, triangleCount, kTriangleCountField));
  static_assert(CLASP_IS_AT(Record, vertexCount, kVertexCountField));
  static_assert(CLASP_IS_AT(Record, positionTruncateBitCount, kTruncatedBitsField));
  static_assert(CLASP_IS_AT(Record, indexType, kIndexTypeField));
  static_assert(CLASP_IS_AT(Record, opacityMicromapIndexType, kMicromapIndexTypeField));
  static_assert(CLASP_IS_AT(Record, indexBufferStride, kIndexStrideField));
  static_assert(CLASP_IS_AT(Record, vertexBufferStride, kVertexStrideField));
  static_assert(CLASP_IS_AT(Record, geometryIndexAndFlagsBufferStride, kGeometryStrideField));
  static_assert(CLASP_IS_AT(Record, opacityMicromapIndexBufferStride, kMicromapIndexStrideField));
  static_assert(CLASP_IS_AT(Record, indexBuffer, kIndexBufferField));
  static_assert(CLASP_IS_AT(Record, vertexBuffer, kVertexBufferField));
  static_assert(CLASP_IS_AT(Record, geometryIndexAndFlagsBuffer, kGeometryBufferField));
  static_assert(CLASP_IS_AT(Record, opacityMicromapArray, kMicromapArrayField));
  static_assert(CLASP_IS_AT(Record, opacityMicromapIndexBuffer, kMicromapIndexBufferField));
  static_assert(8 * offsetof(Record, baseGeometryIndexAndGeometryFlags) == kBaseGeometryField.offset);
  return true;
}
static_assert(hasTriangleFields<Cluster>() && hasTriangleFields<Template>());

static_assert(CLASP_IS_AT(Template, instantiationBoundingBoxLimit, kBoundsLimitField));
static_assert(CLASP_IS_AT(Geometry, geometryIndex, kGeometryIndexField));
static_assert(CLASP_IS_AT(Geometry, reserved, kGeometryReservedField));
static_assert(CLASP_IS_AT(Instantiation, clusterIdOffset, kClusterIdOffsetField));
static_assert(CLASP_IS_AT(Instantiation, geometryIndexOffset, kGeometryOffsetField));
static_assert(CLASP_IS_AT(Instantiation, reserved, kInstantiateReservedField));
static_assert(CLASP_IS_AT(Instantiation, clusterTemplateAddress, kTemplateAddressField));
static_assert(CLASP_IS_AT(Instantiation, vertexBuffer.startAddress, kVertexStartField));
static_assert(CLASP_IS_AT(Instantiation, vertexBuffer.strideInBytes, kVertexStartStrideField));
static_assert(CLASP_IS_AT(BottomLevel, clusterReferencesCount, kReferenceCountField));
static_assert(CLASP_IS_AT(BottomLevel, clusterReferencesStride, kReferenceStrideField));
static_assert(CLASP_IS_AT(BottomLevel, clusterReferences, kReferencesField));
static_assert(CLASP_IS_AT(Move, srcAccelerationStructure, kSourceField));
static_assert(CLASP_IS_AT(IndexRequest, clusterTemplateAddress, kSourceField));
static_assert(CLASP_IS_AT(Geometry, geometryFlags, kGeometryFlagsField));
static_assert(CLASP_IS_AT(Instance, flags, kInstanceFlagsField));
static_assert(kInstanceDisablesMicromaps == VK_GEOMETRY_INSTANCE_DISABLE_OPACITY_MICROMAPS_BIT_EXT);
static_assert(CLASP_IS_AT(Instance, mask, kInstanceMaskField));
static_assert(CLASP_IS_AT(Instance, accelerationStructureReference, kInstanceReferenceField));

static_assert(kInstanceBytes == sizeof(Instance));
static_assert(recordBytes(kOpMove) == sizeof(Move));
static_assert(recordBytes(kOpBottomLevel) == sizeof(BottomLevel));
static_assert(recordBytes(kOpCluster) == sizeof(Cluster));
static_assert(recordBytes(kOpTemplate) == sizeof(Template));
static_assert(recordBytes(kOpInstantiate) == sizeof(Instantiation));
static_assert(recordBytes(kOpGetIndices) == sizeof(IndexRequest));

static_assert(kOpMove == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_MOVE_OBJECTS_NV);
static_assert(kOpBottomLevel == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_BUILD_CLUSTERS_BOTTOM_LEVEL_NV);
static_assert(kOpCluster == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_BUILD_TRIANGLE_CLUSTER_NV);
static_assert(kOpTemplate == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_BUILD_TRIANGLE_CLUSTER_TEMPLATE_NV);
static_assert(kOpInstantiate == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_INSTANTIATE_TRIANGLE_CLUSTER_NV);
static_assert(kOpGetIndices == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_GET_CLUSTER_TEMPLATE_INDICES_NV);
static_assert(kModeImplicit == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_IMPLICIT_DESTINATIONS_NV);
static_assert(kModeExplicit == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_EXPLICIT_DESTINATIONS_NV);
static_assert(kModeSizes == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_COMPUTE_SIZES_NV);
static_assert(kKindBottomLevel == VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_CLUSTERS_BOTTOM_LEVEL_NV);
static_assert(kKindCluster == VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_TRIANGLE_CLUSTER_NV);
static_assert(kKindTemplate == VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_TRIANGLE_CLUSTER_TEMPLATE_NV);
static_assert(1 << kImplicitData ==
              VK_CLUSTER_ACCELERATION_STRUCTURE_ADDRESS_RESOLUTION_INDIRECTED_DST_IMPLICIT_DATA_BIT_NV);
static_assert(1 << kScratchData == VK_CLUSTER_ACCELERATION_STRUCTURE_ADDRESS_RESOLUTION_INDIRECTED_SCRATCH_DATA_BIT_NV);
static_assert(1 << kAddressArray ==
              VK_CLUSTER_ACCELERATION_STRUCTURE_ADDRESS_RESOLUTION_INDIRECTED_DST_ADDRESS_ARRAY_BIT_NV);
static_assert(1 << kSizeArray ==
              VK_CLUSTER_ACCELERATION_STRUCTURE_ADDRESS_RESOLUTION_INDIRECTED_DST_SIZES_ARRAY_BIT_NV);
static_assert(1 << kRecordArray ==
              VK_CLUSTER_ACCELERATION_STRUCTURE_ADDRESS_RESOLUTION_INDIRECTED_SRC_INFOS_ARRAY_BIT_NV);
static_assert(1 << kCountWord ==
              VK_CLUSTER_ACCELERATION_STRUCTURE_ADDRESS_RESOLUTION_INDIRECTED_SRC_INFOS_COUNT_BIT_NV);

}  // namespace
}  // namespace clasp::schema
