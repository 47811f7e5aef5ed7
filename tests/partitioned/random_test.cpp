// Random records, valid or not, against a plain model of a partitioned TLAS.
#include <map>
#include <random>
#include <ranges>
#include <set>

#include "partitioned/fixture.h"

namespace clasp::test {
namespace {

constexpr PartitionedShape kShape = {.slots = 40, .inPartition = 9, .partitions = 5, .inGlobal = 7};

struct SlotModel {
  struct Slot {
    std::optional<uint32_t> partition;
    bool isUpdatable = false;
  };
  using Input = VkPartitionedAccelerationStructureInstancesInputNV;

  /// The endings of the IDs that the build breaks.
  std::set<std::string> apply(const Input& input, const Edits& edits) {
    std::set<std::string> broken;
    const auto require = [&](bool holds, const char* id) {
      if (!holds) broken.insert(id);
      return holds;
    };
    const auto exists = [&](uint32_t partition) { return partition < input.partitionCount || partition == kGlobal; };
    slots.erase(slots.lower_bound(input.instanceCount), slots.end());
    std::set<uint32_t> written;
    for (const SlotWrite& write : edits.writes) {
      require(write.instanceMask <= 0xFF, "10566");
      require(write.instanceContributionToHitGroupIndex < 1U << 24, "10567");
      const bool occupies = require(exists(write.partitionIndex), "10569") && write.transform.matrix[0][0] != 0;
      if (!require(write.instanceIndex < input.instanceCount, "10568")) continue;
      written.insert(write.instanceIndex);
      slots[write.instanceIndex] = {occupies ? std::optional(write.partitionIndex) : std::nullopt,
                                    write.accelerationStructure != 0 || (write.instanceFlags & kHasBox) != 0};
    }
    std::set<uint32_t> updated;
    for (const SlotUpdate& update : edits.updates) {
      const uint32_t index = update.instanceIndex;
      require(update.instanceContributionToHitGroupIndex < 1U << 24, "10571");
      if (!require(index < input.instanceCount, "10573")) continue;
      require(updated.insert(index).second, "10565");
      if (require(!written.contains(index), "named-twice")) {
        require(slots.contains(index) && slots[index].isUpdatable, "update-unwritten");
      }
    }
    std::set<uint32_t> moved;
    for (const PartitionMove& move : edits.moves) {
      if (require(exists(move.partitionIndex), "10574"))
        require(moved.insert(move.partitionIndex).second, "named-twice");
    }
    std::map<uint32_t, uint32_t> occupants;
    for (auto& [index, slot] : slots) {
      if (slot.partition && !require(exists(*slot.partition), "partition-dropped")) slot.partition.reset();
      if (!slot.partition) continue;
      const bool isGlobal = *slot.partition == kGlobal;
      require(++occupants[*slot.partition] <=
                  (isGlobal ? input.maxInstanceInGlobalPartitionCount : input.maxInstancePerPartitionCount),
              "partition-full");
    }
    return broken;
  }

  std::map<uint32_t, Slot> slots;
};

/// No slot is written twice, since either record may then win.
Edits randomEdits(std::mt19937& random, const SlotModel& model, const SlotModel::Input& input, VkDeviceAddress object) {
  const auto oneIn = [&](uint32_t count) { return random() % count == 0; };
  const auto anyPartition = [&] {
    const auto index = static_cast<uint32_t>(random() % (input.partitionCount + 1));
    return index < input.partitionCount || oneIn(20) ? index : kGlobal;
  };
  Edits edits;
  for (uint32_t index = 0; index < input.instanceCount + (oneIn(4) ? 1 : 0); ++index) {
    const uint32_t hitGroup = oneIn(150) ? 1U << 24 : 0xFFFFFF;
    const bool writes = oneIn(5);
    if (writes) {
      SlotWrite& write = edits.writes.emplace_back(slotWrite(index, oneIn(6) ? 0 : object, anyPartition()));
      if (oneIn(5)) write.transform = {};
      write.instanceMask = oneIn(150) ? 0x100 : 0xFF;
      write.instanceContributionToHitGroupIndex = hitGroup;
      write.instanceFlags = oneIn(2) ? kHasBox : 0;
    }
    const bool mayUpdate = !writes && model.slots.contains(index) && model.slots.at(index).isUpdatable;
    if (!oneIn(mayUpdate ? 5 : 100)) continue;
    edits.updates.insert(edits.updates.end(), !writes && oneIn(60) ? 2 : 1, {index, hitGroup, oneIn(4) ? 0 : object});
  }
  while (oneIn(2)) edits.moves.push_back({anyPartition()});
  std::ranges::shuffle(edits.writes, random);
  return edits;
}

TEST(PartitionedRandom, FindingsAreThoseOfTheModel) {
  PartitionedProgram program(partitionsAlone(), kShape);
  PartitionedBuild& build = program.build;
  SlotModel::Input& input = build.info.input;
  std::mt19937 random(1);
  SlotModel model;
  std::set<std::string> seen;
  int clean = 0;
  for (int step = 0; step < 500 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    if (step % 50 == 0) {
      model = {};
      build.info.srcAccelerationStructureData = 0;
    } else {
      random() % 3 == 0 ? build.swapHalves() : build.inPlace();
    }
    if (random() % 6 == 0) input.instanceCount = kShape.slots - static_cast<uint32_t>(random() % 8);
    if (random() % 12 == 0) input.partitionCount = kShape.partitions - static_cast<uint32_t>(random() % 2);
    const Edits edits = randomEdits(random, model, input, program.ordinary->address);
    const std::set<std::string> expected = model.apply(input, edits);
    std::map<std::string, Message> distinct;
    for (const Message& message : program.apply(edits)) distinct[message.id] = message;
    EXPECT_TRUE(
        areOnly(distinct | std::views::values | std::ranges::to<Messages>(), {expected.begin(), expected.end()}));
    seen.insert_range(expected);
    clean += expected.empty() ? 1 : 0;
  }
  EXPECT_EQ(seen.size(), 12);
  EXPECT_GT(clean, 50);
}

}  // namespace
}  // namespace clasp::test
