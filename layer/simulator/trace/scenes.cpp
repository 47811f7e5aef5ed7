#include "simulator/trace/scenes.h"

#include <bit>

namespace clasp::simulator {
namespace {

constexpr const char* kOutOfMemory =
    "there is no memory to trace some cluster BLAS, so rays miss them; for a scene this large, set trace_clusters to "
    "false";

VkAccelerationStructureInstanceKHR instanceOf(const InstanceFacts& facts) {
  return std::bit_cast<VkAccelerationStructureInstanceKHR>(facts.instance);
}

/// The driver's build of a TLAS.
struct DriverBuild {
  explicit DriverBuild(const SceneBuild& wanted) {
    geometry.flags = wanted.geometryFlags;
    geometry.geometry.instances = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR};
    info.flags = wanted.flags;
    info.dstAccelerationStructure = wanted.destination;
  }
  DriverBuild(const DriverBuild&) = delete;
  DriverBuild& operator=(const DriverBuild&) = delete;

  VkAccelerationStructureBuildSizesInfoKHR sizes(const Device& device, uint32_t instances) const {
    VkAccelerationStructureBuildSizesInfoKHR found = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    device.vk.GetAccelerationStructureBuildSizesKHR(device.handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                    &info, &instances, &found);
    return found;
  }

  VkAccelerationStructureGeometryKHR geometry = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, nullptr,
                                                 VK_GEOMETRY_TYPE_INSTANCES_KHR};
  VkAccelerationStructureBuildGeometryInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
      .geometryCount = 1,
      .pGeometries = &geometry};
};

}  // namespace

uint32_t withRoomForParts(uint32_t instances) {
  constexpr uint32_t kAlwaysAllowed = (1U << 24) - 1;  // The least maxInstanceCount.
  return instances > kAlwaysAllowed / kMostParts ? std::max(instances, kAlwaysAllowed) : kMostParts * instances;
}

VkDeviceSize topLevelBytes(const Device& device, uint32_t instances) {
  if (device.vk.GetAccelerationStructureBuildSizesKHR == nullptr) return 0;
  return DriverBuild(SceneBuild{}).sizes(device, instances).accelerationStructureSize;
}

Scenes::Scene::~Scene() {
  for (const uint32_t slot : slots) hits.remove(slot);
}

void Scenes::create(VkAccelerationStructureKHR handle, VkDeviceSize size) {
  const std::lock_guard lock(mutex_);
  topLevels_[handle] = {size};
}

void Scenes::destroy(VkAccelerationStructureKHR handle) noexcept {
  const std::lock_guard lock(mutex_);
  topLevels_.erase(handle);
}

void Scenes::vacate(VkAccelerationStructureKHR handle) noexcept {
  const std::lock_guard lock(mutex_);
  if (const auto found = topLevels_.find(handle); found != topLevels_.end()) found->second.scene.reset();
}

void Scenes::copy(Lane& lane, VkAccelerationStructureKHR source, VkAccelerationStructureKHR destination) {
  lane.run([](VkCommandBuffer /*commands*/) {});  // Earlier work may still trace what the destination held.
  const std::lock_guard lock(mutex_);
  if (topLevels_.contains(source) && topLevels_.contains(destination)) {
    topLevels_[destination].scene = topLevels_[source].scene;
  }
}

void Scenes::provideStandIns(Lane& lane, std::span<const InstanceFacts> instances, Scene& scene,
                             std::shared_ptr<Scene> replaced) {
  constexpr VkBuildAccelerationStructureFlagsKHR kPreferences =
      VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR |
      VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR;
  if (!device_.settings.traceClusters || !device_.enabled.clusters) return;
  std::vector<ReferenceList> lists;
  std::vector<VkBuildAccelerationStructureFlagsKHR> flags;
  for (uint64_t total = 0; const InstanceFacts& facts : instances) {
    const VkDeviceAddress address = instanceOf(facts).accelerationStructureReference;
    if (facts.target != kRefersToClusters || !scene.standIns.try_emplace(address).second) continue;
    lists.push_back({address, static_cast<uint32_t>(total), facts.references});
    total += facts.references;
    if (total > INT32_MAX) throw BudgetExceeded();
    // Programs fetch positions from clusters without asking for access, and RTX cards let them.
    flags.push_back(((facts.buildFlags & kPreferences) != kPreferences ? facts.buildFlags & kPreferences : 0) |
                    (device_.fetchesPositions ? VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_KHR : 0));
  }
  const std::vector<ClusterFacts> clusters = surveyClusters(device_, lane, lists);

  std::vector<Missing> missing;
  for (size_t i = 0; i < lists.size(); ++i) {
    const auto own = std::span(clusters).subspan(lists[i].first, lists[i].count);
    // A sum, because programs that list clusters with an atomic counter get another order each frame.
    uint64_t content = flags[i];
    for (const ClusterFacts& cluster : own) {
      if (cluster.triangles != 0) content += mixHash(cluster.hash, cluster.traits);
    }
    SharedStandIn& standIn = scene.standIns[lists[i].bottomLevel] = known_[content].lock();
    if (standIn) continue;
    known_[content] = standIn = std::make_shared<StandIn>(device_);
    missing.push_back({standIn.get(), own, flags[i]});
  }

  StandInBuilder builder(device_, lane);
  if (replaced.use_count() == 1) {
    for (SharedStandIn& old : replaced->standIns | std::views::values) {
      if (old.use_count() == 1) builder.recycle(*old);
      old.reset();
    }
  }
  replaced.reset();
  buildMissing(lane, builder, missing);
}

void Scenes::buildMissing(Lane& lane, StandInBuilder& builder, std::span<const Missing> missing) {
  std::vector<ClusterFacts> mixed;
  for (const Missing& each : missing) {
    for (const ClusterFacts& cluster : each.clusters) {
      if ((cluster.traits & kIsMixed) != 0) mixed.push_back(cluster);
      if ((cluster.traits & kHasMicromaps) != 0) device_.sayOnce("rays ignore the opacity micromaps of clusters");
    }
  }
  const std::vector<uint32_t> words = surveyGeometries(device_, lane, mixed);
  for (std::span<const uint32_t> unread = words; const Missing& each : missing) {
    std::vector<PartPlan> plans = planParts(each.clusters, unread);
    if (std::ranges::any_of(plans, &PartPlan::displacesGeometries)) {
      device_.sayOnce("a geometry index above 65,535 selects the hit group of a lower one");
    }
    if (!attempt([&] { builder.add(*each.standIn, std::move(plans), each.flags); })) device_.sayOnce(kOutOfMemory);
  }
  builder.finish();
}

/// Inactive instances are left out, since lavapipe loses the active ones that follow them.
Scenes::Instances Scenes::translate(std::span<const InstanceFacts> instances, Scene& scene) {
  Instances translated;
  const auto addWithSlot = [&](VkAccelerationStructureInstanceKHR instance, const HitRecord& record) {
    scene.slots.reserve(std::bit_ceil(scene.slots.size() + 1));
    const std::optional<uint32_t> slot = hits_.add(record);
    if (!slot) return device_.sayOnce("rays miss the instances beyond the first four million");
    scene.slots.push_back(*slot);
    instance.instanceCustomIndex = *slot & 0xFFFFFF;
    translated.push_back(instance);
  };
  for (uint32_t index = 0; index < instances.size(); ++index) {
    const VkAccelerationStructureInstanceKHR instance = instanceOf(instances[index]);
    const HitRecord plain = {.customIndex = instance.instanceCustomIndex, .instance = index, .inUse = 1};
    if (instances[index].target == kRefersToOrdinary) {
      const bool isUnchanged = index == translated.size() && !HitTable::looksLikeSlot(plain.customIndex);
      isUnchanged ? translated.push_back(instance) : addWithSlot(instance, plain);
    }
    if (instances[index].target != kRefersToClusters) continue;
    const SharedStandIn& standIn = scene.standIns[instance.accelerationStructureReference];
    if (!standIn || !standIn->isBuilt) continue;
    for (const StandIn::Part& part : standIn->parts) {
      VkAccelerationStructureInstanceKHR ofPart = instance;
      ofPart.accelerationStructureReference = part.address;
      if (part.twoSided) ofPart.flags |= VK_GEOMETRY_INSTANCE_TRIANGLE_FACING_CULL_DISABLE_BIT_KHR;
      addWithSlot(ofPart, {part.entries, part.geometries, part.triangles, plain.customIndex, index, 1});
    }
  }
  scene.instances = static_cast<uint32_t>(translated.size());
  return translated;
}

void Scenes::build(Lane& lane, const SceneBuild& wanted) {
  const std::vector<InstanceFacts> facts = surveyInstances(device_, lane, wanted.instances);
  const std::lock_guard lock(mutex_);
  const auto found = topLevels_.find(wanted.destination);
  if (found == topLevels_.end()) return;
  TopLevel& topLevel = found->second;
  DriverBuild build(wanted);

  // Whatever is sure to fit is built afresh, so an update is free to change the number of parts.
  const bool isRoomy =
      build.sizes(device_, withRoomForParts(wanted.instances.count)).accelerationStructureSize <= topLevel.size;
  const auto scene = std::make_shared<Scene>(hits_);
  if (!attempt([&] { provideStandIns(lane, facts, *scene, isRoomy ? std::move(topLevel.scene) : nullptr); })) {
    device_.sayOnce(kOutOfMemory);
  }
  std::erase_if(known_, [](const auto& entry) {
    const SharedStandIn standIn = entry.second.lock();
    return !standIn || !standIn->isBuilt;
  });
  const GpuBlock instances = uploadAll(device_, translate(facts, *scene));

  const VkAccelerationStructureBuildSizesInfoKHR sizes = build.sizes(device_, scene->instances);
  if (!isRoomy && sizes.accelerationStructureSize > topLevel.size) {
    const auto source = topLevels_.find(wanted.source);
    if (source == topLevels_.end() || !source->second.scene || source->second.scene->instances != scene->instances) {
      return device_.sayOnce("a TLAS was left as it was: it is too small, or was compacted and then changed too much");
    }
    build.info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    build.info.srcAccelerationStructure = wanted.source;
  }
  const GpuBlock scratch = device_.gpu->memory.allocate(
      Heap::kDevice, std::max(sizes.buildScratchSize, sizes.updateScratchSize) + kStructureAlignment);
  build.info.scratchData.deviceAddress = alignUp(scratch.address(), kStructureAlignment);
  build.geometry.geometry.instances.data.deviceAddress = instances.address();
  const VkAccelerationStructureBuildRangeInfoKHR range = {scene->instances};
  const VkAccelerationStructureBuildRangeInfoKHR* ranges = &range;
  lane.run([&](VkCommandBuffer commands) {
    device_.vk.CmdBuildAccelerationStructuresKHR(commands, 1, &build.info, &ranges);
  });
  topLevel.scene = scene;
}

}  // namespace clasp::simulator
