#include "support/operation.h"

#include <array>
#include <cstring>

#include "kit/commands.h"
#include "simulator/objects/objects.h"

namespace clasp::test {
namespace {

VkDeviceSize recordBytes(Op op) {
  switch (op) {
    case kBottomLevel: return sizeof(BottomLevelRecord);
    case kCluster: return sizeof(ClusterRecord);
    case kTemplate: return sizeof(TemplateRecord);
    case kInstantiate: return sizeof(InstantiateRecord);
    default: return sizeof(VkDeviceAddress);
  }
}

void copy(const kit::Device& device, const kit::Buffer& from, const kit::Buffer& to, VkDeviceSize bytes) {
  const kit::Commands commands(device);
  const VkBufferCopy region = {0, 0, bytes};
  commands.begin();
  vkCmdCopyBuffer(commands.handle, from.handle, to.handle, 1, &region);
  commands.finish();
}

}  // namespace

Operation::Operation(const kit::Device& device, kit::Placement placement, Op op, Mode mode, uint32_t recordCount)
    : records(device, recordCount * recordBytes(op), kit::kBuildInput | kit::kTransfer, "records", placement),
      addresses(device, recordCount * sizeof(VkDeviceAddress), kit::kStorage | kit::kTransfer, "addresses", placement),
      sizes(device, recordCount * sizeof(uint32_t), kit::kStorage | kit::kTransfer, "sizes", placement),
      count(device, sizeof(uint32_t), kit::kBuildInput | kit::kTransfer, "count", placement),
      slots(device, std::size(kMembers) * sizeof(VkDeviceAddress), 0, "slots"),
      device_(device),
      placement_(placement) {
  info.input = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_INPUT_INFO_NV, nullptr, recordCount, 0, op, mode};
  if (op == kMove) {
    info.input.opInput.pMoveObjects = &move;
  } else if (op == kBottomLevel) {
    info.input.opInput.pClustersBottomLevel = &bottomLevel;
  } else {
    info.input.opInput.pTriangleClusters = &triangles;
  }
  info.srcInfosArray = records.region(recordBytes(op));
  info.dstSizesArray = sizes.region(sizeof(uint32_t));
  if (mode != kComputeSizes) info.dstAddressesArray = addresses.region(sizeof(VkDeviceAddress));
  info.srcInfosCount = count.address;
  upload(device, count, std::vector{recordCount});
}

void Operation::allocate() {
  KIT_COMMAND(device_, vkGetClusterAccelerationStructureBuildSizesNV)(device_.handle, &info.input, &needs);
  const VkDeviceSize scratchBytes = std::max(needs.buildScratchSize, needs.updateScratchSize);
  info.scratchData = scratch.emplace(device_, scratchBytes, kit::kStorage, "scratch", placement_).address;
  if (info.input.opMode == kComputeSizes) return;

  const bool isExplicit = info.input.opMode == kExplicit;
  VkDeviceSize each = needs.accelerationStructureSize / (info.input.opType == kMove ? length() : 1);
  if (isExplicit && info.input.opType == kTemplate && device_.limits.clusterTemplateByteAlignment != 0) {
    // The query allows for vertices and geometry indices, which the builders' templates don't have.
    const VkDeviceSize alignment = device_.limits.clusterTemplateByteAlignment;
    each = (simulator::templateBytes(1, triangles.maxClusterTriangleCount) + alignment - 1) / alignment * alignment;
  }
  objects.emplace(device_, isExplicit ? each * length() : needs.accelerationStructureSize,
                  kit::kObjects | kit::kTransfer, "objects", placement_);
  if (isExplicit) {
    std::vector<VkDeviceAddress> destinations(length());
    for (size_t i = 0; i < destinations.size(); ++i) destinations[i] = objects->address + i * each;
    upload(device_, addresses, destinations);
  } else {
    info.dstImplicitData = objects->address;
  }
}

VkDeviceAddress& Operation::member(Member which) {
  return *std::array{&info.dstImplicitData,
                     &info.scratchData,
                     &info.dstAddressesArray.deviceAddress,
                     &info.dstSizesArray.deviceAddress,
                     &info.srcInfosArray.deviceAddress,
                     &info.srcInfosCount}
              .at(which);
}

void Operation::makeIndirect(Member which) {
  slots.as<VkDeviceAddress>()[which] = member(which);
  member(which) = slots.address + which * sizeof(VkDeviceAddress);
  info.addressResolutionFlags |= 1U << which;
}

void upload(const kit::Device& device, const kit::Buffer& buffer, std::span<const std::byte> bytes) {
  std::optional<kit::Buffer> staging;
  if (buffer.memory.mapped == nullptr) staging.emplace(device, bytes.size(), kit::kTransfer);
  std::copy(bytes.begin(), bytes.end(), (staging ? *staging : buffer).as<std::byte>().begin());
  if (staging) copy(device, *staging, buffer, bytes.size());
}

std::vector<VkDeviceAddress> downloadAddresses(const kit::Device& device, const kit::Buffer& buffer) {
  std::optional<kit::Buffer> staging;
  if (buffer.memory.mapped == nullptr) {
    copy(device, buffer, staging.emplace(device, buffer.size, kit::kTransfer), buffer.size);
  }
  const auto addresses = (staging ? *staging : buffer).as<VkDeviceAddress>();
  return {addresses.begin(), addresses.end()};
}

}  // namespace clasp::test
