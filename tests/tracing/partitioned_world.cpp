#include "tracing/partitioned_world.h"

#include <cmath>
#include <cstring>

namespace clasp::test {
namespace {

constexpr uint32_t kGroupOffsets = 12;
constexpr VkDeviceSize kBytesPerArray = 4096;

uint32_t below(std::mt19937& random, size_t end) { return static_cast<uint32_t>(random() % end); }
float between(std::mt19937& random, float low, float high) { return std::uniform_real_distribution(low, high)(random); }

SlotWrite randomWrite(std::mt19937& random, uint32_t slot, uint32_t partitions, VkDeviceAddress bottomLevel) {
  if (below(random, 8) == 0) return {.instanceIndex = slot};
  const float scale = between(random, 0.3F, 0.7F);
  const uint32_t partition = below(random, partitions + 1);
  SlotWrite write = {.transform = {{{scale, between(random, -0.1F, 0.1F), 0, between(random, 0, 0.6F)},
                                    {0, scale, 0, between(random, 0, 0.6F)},
                                    {0, 0, 1, between(random, -3, 3)}}},
                     .explicitAABB = {-9, -9, -9, 9, 9, 9},
                     .instanceID = static_cast<uint32_t>(random()),
                     .instanceMask = below(random, 8) != 0 ? 1U << below(random, 8) : 0,
                     .instanceContributionToHitGroupIndex = below(random, kGroupOffsets),
                     .instanceFlags = below(random, 12) | (below(random, 2) * kHasBox),  // Never both opacity flags.
                     .instanceIndex = slot,
                     .partitionIndex = partition < partitions ? partition : kGlobal,
                     .accelerationStructure = bottomLevel};
  if (below(random, 12) == 0) write.transform.matrix[below(random, 3)][below(random, 4)] = NAN;
  return write;
}

}  // namespace

PartitionedStep PartitionedWorld::advance(std::mt19937& random, std::span<const VkDeviceAddress> bottomLevels) {
  PartitionedStep step;
  if (below(random, 3) == 0) step.slots -= below(random, 12);
  if (below(random, 3) == 0) step.partitions -= below(random, 3);
  step.translates = below(random, 5) != 0;
  const auto isGone = [&](uint32_t partition) { return partition != kGlobal && partition >= step.partitions; };
  const auto anyBottomLevel = [&] {
    return below(random, 8) != 0 ? bottomLevels[below(random, bottomLevels.size())] : 0;
  };

  slots_.resize(step.slots);
  for (uint32_t index = 0; index < step.slots; ++index) {
    std::optional<SlotWrite>& slot = slots_[index];
    if (below(random, slot ? 5 : 2) == 0 || (slot && isGone(slot->partitionIndex))) {
      slot = step.writes.emplace_back(randomWrite(random, index, step.partitions, anyBottomLevel()));
    } else if (slot && (slot->accelerationStructure != 0 || (slot->instanceFlags & kHasBox) != 0) &&
               below(random, 3) == 0) {
      slot->instanceContributionToHitGroupIndex = below(random, kGroupOffsets);
      slot->accelerationStructure = anyBottomLevel();
      step.updates.push_back({index, slot->instanceContributionToHitGroupIndex, slot->accelerationStructure});
    }
  }
  std::ranges::shuffle(step.writes, random);

  std::erase_if(translations_, [&](const auto& entry) { return !step.translates || isGone(entry.first); });
  for (const uint32_t partition : {0U, 1U, 2U, 3U, kGlobal}) {
    if (!step.translates || isGone(partition) || below(random, 2) == 0) continue;
    const Vector by = {between(random, -0.2F, 0.2F), between(random, -0.2F, 0.2F), between(random, -1, 1)};
    translations_[partition] = by;
    step.moves.push_back({partition, {by[0], by[1], by[2]}});
  }
  return step;
}

std::vector<VkAccelerationStructureInstanceKHR> PartitionedWorld::instances() const {
  std::vector<VkAccelerationStructureInstanceKHR> all;
  for (const std::optional<SlotWrite>& slot : slots_) {
    VkAccelerationStructureInstanceKHR& instance = all.emplace_back();
    if (!slot || slot->instanceMask == 0) continue;
    const auto numbers = std::bit_cast<std::array<float, 12>>(slot->transform);
    if (std::ranges::any_of(numbers, [](float number) { return std::isnan(number); })) continue;
    instance = {slot->transform,           slot->instanceID & 0xFFFFFF,
                slot->instanceMask & 0xFF, slot->instanceContributionToHitGroupIndex & 0xFFFFFF,
                slot->instanceFlags & 0xF, slot->accelerationStructure};
    if (!translations_.contains(slot->partitionIndex)) continue;
    for (size_t axis = 0; axis < 3; ++axis) {
      instance.transform.matrix[axis][3] += translations_.at(slot->partitionIndex).at(axis);
    }
  }
  return all;
}

PartitionedCommand::PartitionedCommand(const kit::Device& device, const PartitionedStep& step, std::mt19937& random)
    : info{VK_STRUCTURE_TYPE_BUILD_PARTITIONED_ACCELERATION_STRUCTURE_INFO_NV},
      operations(device, 3 * sizeof(PartitionedOperation), kit::kAnyUse),
      records(device, 4 * kBytesPerArray, kit::kStorage),
      device_(device),
      flags_{VK_STRUCTURE_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_FLAGS_NV, nullptr,
             step.translates ? VK_TRUE : VK_FALSE},
      count_(device, sizeof(uint32_t), kit::kAnyUse) {
  info.input = {VK_STRUCTURE_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_INSTANCES_INPUT_NV,
                &flags_,
                0,
                step.slots,
                step.slots,
                step.partitions,
                step.slots};
  info.scratchData = scratch_.emplace(device, sizes().buildScratchSize, kit::kStorage).address;
  info.srcInfos = operations.address;
  info.srcInfosCount = count_.address;

  // An operation past the count would clear slot 0.
  const std::span all = operations.as<PartitionedOperation>();
  std::ranges::fill(all, PartitionedOperation{.argCount = 1, .argData = {records.address + 3 * kBytesPerArray}});
  const auto add = [&]<typename Record>(VkPartitionedAccelerationStructureOpTypeNV type,
                                        const std::vector<Record>& items) {
    if (items.empty() && below(random, 2) == 0) return;
    const VkDeviceSize offset = operationCount * kBytesPerArray;
    const VkDeviceSize stride = sizeof(Record) + VkDeviceSize{8} * below(random, 2);
    for (size_t i = 0; i < items.size(); ++i) {
      std::memcpy(&records.as<std::byte>()[offset + i * stride], &items[i], sizeof(Record));
    }
    const VkDeviceSize given = stride == sizeof(Record) && below(random, 2) == 0 ? 0 : stride;
    all[operationCount++] = {type,
                             static_cast<uint32_t>(items.size()),
                             {records.address + offset, given | VkDeviceSize{below(random, 2)} << 32}};
  };
  add(VK_PARTITIONED_ACCELERATION_STRUCTURE_OP_TYPE_WRITE_INSTANCE_NV, step.writes);
  add(VK_PARTITIONED_ACCELERATION_STRUCTURE_OP_TYPE_UPDATE_INSTANCE_NV, step.updates);
  add(VK_PARTITIONED_ACCELERATION_STRUCTURE_OP_TYPE_WRITE_PARTITION_TRANSLATION_NV, step.moves);
  std::ranges::shuffle(all.first(operationCount), random);
}

VkAccelerationStructureBuildSizesInfoKHR PartitionedCommand::sizes() const {
  VkAccelerationStructureBuildSizesInfoKHR found = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  KIT_COMMAND(device_, vkGetPartitionedAccelerationStructuresBuildSizesNV)(device_.handle, &info.input, &found);
  return found;
}

void PartitionedCommand::record(const kit::Commands& commands) const {
  vkCmdFillBuffer(commands.handle, count_.handle, 0, sizeof(uint32_t), operationCount);
  commands.barrier();
  KIT_COMMAND(device_, vkCmdBuildPartitionedAccelerationStructuresNV)(commands.handle, &info);
  commands.barrier();
}

}  // namespace clasp::test
