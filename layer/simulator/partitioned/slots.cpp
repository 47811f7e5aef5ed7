#include "simulator/partitioned/slots.h"

#include <algorithm>
#include <cmath>

namespace clasp::simulator {
namespace {

constexpr uint32_t kLow24 = 0xFFFFFF;
/// The next bit asks for an explicit box here, and means something else in an ordinary instance.
constexpr uint32_t kOrdinaryFlags = 0xF;

/// Some builders fail on NaN, or on areas that overflow.
bool isUsable(const VkTransformMatrixKHR& transform) {
  constexpr float kLargest = 1e18F;
  bool hasExtent = false;
  for (const auto& row : transform.matrix) {
    if (!std::ranges::all_of(row, [](float value) { return std::abs(value) <= kLargest; })) return false;
    hasExtent = hasExtent || row[0] != 0 || row[1] != 0 || row[2] != 0;
  }
  return hasExtent;
}

}  // namespace

void Slots::apply(const Partitioning& partitioning, const Edits& edits) {
  partitioning_ = partitioning;
  slots_.resize(partitioning.slots);
  for (const auto& write : edits.writes) {
    if (write.instanceIndex >= slots_.size()) continue;
    slots_[write.instanceIndex] = {{write.transform, write.instanceID & kLow24, write.instanceMask & 0xFF,
                                    write.instanceContributionToHitGroupIndex & kLow24,
                                    write.instanceFlags & kOrdinaryFlags, write.accelerationStructure},
                                   write.partitionIndex};
  }
  for (const auto& update : edits.updates) {
    if (update.instanceIndex >= slots_.size()) continue;
    VkAccelerationStructureInstanceKHR& instance = slots_[update.instanceIndex].instance;
    instance.instanceShaderBindingTableRecordOffset = update.instanceContributionToHitGroupIndex & kLow24;
    instance.accelerationStructureReference = update.accelerationStructure;
  }
  for (const auto& moved : edits.translations) {
    translations_[moved.partitionIndex] = std::to_array(moved.partitionTranslation);
  }
  std::erase_if(translations_,
                [&](const auto& entry) { return !partitioning.translates || !partitioning.has(entry.first); });
}

std::vector<VkAccelerationStructureInstanceKHR> Slots::instances() const {
  std::vector<VkAccelerationStructureInstanceKHR> all;
  all.reserve(slots_.size());
  for (const Slot& slot : slots_) {
    VkAccelerationStructureInstanceKHR& instance = all.emplace_back(slot.instance);
    if (const auto found = translations_.find(slot.partition); found != translations_.end()) {
      for (size_t axis = 0; axis < 3; ++axis) instance.transform.matrix[axis][3] += found->second.at(axis);
    }
    if (instance.mask == 0 || !partitioning_.has(slot.partition) || !isUsable(instance.transform)) instance = {};
  }
  return all;
}

}  // namespace clasp::simulator
