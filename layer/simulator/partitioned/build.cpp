// Applies a build's records to its source's slots, and has the driver build an ordinary TLAS of the result.
#include "simulator/partitioned/build.h"

#include "simulator/partitioned/places.h"
#include "simulator/partitioned/sizes.h"

namespace clasp::simulator {
namespace {

using Operation = VkBuildPartitionedAccelerationStructureIndirectCommandNV;

template <typename Record>
void appendRecords(SimulatedDevice& device, Lane& lane, const Operation& operation, std::vector<Record>& records) {
  const auto givenStride = static_cast<uint32_t>(operation.argData.strideInBytes);
  const uint32_t stride = givenStride != 0 ? givenStride : sizeof(Record);
  if (operation.argCount == 0 || stride < sizeof(Record)) return;
  // The device checks this too, but only after memory for a junk count has been allocated.
  const VkDeviceAddress address = operation.argData.startAddress;
  const VkDeviceSize bytes = VkDeviceSize{operation.argCount - 1} * stride + sizeof(Record);
  const std::optional<BufferExtent> buffer = device.buffers.bufferAt(address, 0);
  if (!buffer || bytes > buffer->address + buffer->size - address) return;
  records.append_range(readRecords<Record>(device, lane, {address, stride, operation.argCount}));
}

Edits readEdits(SimulatedDevice& device, Lane& lane, const PartitionedBuild& build) {
  constexpr uint32_t kMostOperations = 3;
  Edits edits;
  if (build.operationCount == 0) return edits;
  for (const Operation& operation : readRecords<Operation>(
           device, lane, {build.operations, sizeof(Operation), kMostOperations, build.operationCount})) {
    switch (bitsOf(operation.opType)) {
      case VK_PARTITIONED_ACCELERATION_STRUCTURE_OP_TYPE_WRITE_INSTANCE_NV:
        appendRecords(device, lane, operation, edits.writes);
        break;
      case VK_PARTITIONED_ACCELERATION_STRUCTURE_OP_TYPE_UPDATE_INSTANCE_NV:
        appendRecords(device, lane, operation, edits.updates);
        break;
      case VK_PARTITIONED_ACCELERATION_STRUCTURE_OP_TYPE_WRITE_PARTITION_TRANSLATION_NV:
        appendRecords(device, lane, operation, edits.translations);
        break;
      default: break;
    }
  }
  return edits;
}

}  // namespace

void execute(SimulatedDevice& device, Lane& lane, const PartitionedBuild& build) {
  const Partitioning& partitioning = build.partitioning;
  const AddressRange destination = {build.destination,
                                    partitionedBytes(device, partitioning.slots, partitioning.partitions)};
  if (partitioning.slots > kMostSlots || !hasMemory(device, lane, destination)) return;
  Places& places = Places::of(device);
  const VkAccelerationStructureKHR structure = places.structureAt(destination.address);
  if (structure == VK_NULL_HANDLE) return;

  const Edits edits = readEdits(device, lane, build);
  Slots slots = places.inherit(build.source, destination.address);
  slots.apply(partitioning, edits);
  const GpuBlock instances = uploadAll(device, slots.instances());
  scenesOf(device).build(
      lane, {.destination = structure, .instances = {instances.address(), partitioning.slots, InstanceArray::kOwn}});
  places.store(destination, std::move(slots));
}

}  // namespace clasp::simulator
