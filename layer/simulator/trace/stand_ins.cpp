#include "simulator/trace/stand_ins.h"

#include "simulator/objects/hit_table.h"
#include "simulator/trace/survey.h"

namespace clasp::simulator {
namespace {

constexpr VkDeviceSize kVertexBytes = 3 * sizeof(float);
constexpr VkDeviceSize kTriangleBytes = 3 * kVertexBytes;
constexpr size_t kBatchWeight = size_t{1} << 21;

VkAccelerationStructureGeometryKHR describe(const PartPlan::Geometry& geometry) {
  VkAccelerationStructureGeometryKHR described = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
                                                  .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
                                                  .flags = geometry.flags};
  described.geometry.triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                                  .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                                  .vertexStride = kVertexBytes,
                                  .maxVertex = std::max(3 * geometry.triangles, 1U) - 1,
                                  .indexType = VK_INDEX_TYPE_NONE_KHR};
  return described;
}

}  // namespace

void StandIn::destroyStructures() noexcept {
  for (Part& part : parts) {
    device.vk.DestroyAccelerationStructureKHR(device.handle, std::exchange(part.handle, VK_NULL_HANDLE), nullptr);
  }
}

void StandInBuilder::recycle(StandIn& unused) {
  unused.isBuilt = false;
  unused.destroyStructures();
  for (StandIn::Part& part : unused.parts) {
    const VkDeviceSize size = part.memory.size();
    spare_.emplace(size, std::move(part.memory));
  }
}

GpuBlock StandInBuilder::allocate(VkDeviceSize bytes) {
  const auto found = spare_.lower_bound(bytes);
  if (found != spare_.end() && found->first <= 2 * bytes) return std::move(spare_.extract(found).mapped());
  return device_.gpu->memory.allocate(Heap::kDevice, bytes);
}

StandInBuilder::Build StandInBuilder::prepare(StandIn::Part& part, PartPlan plan,
                                              VkBuildAccelerationStructureFlagsKHR flags) {
  Build build = {&part, std::move(plan)};
  std::vector<uint32_t> counts;
  for (const PartPlan::Geometry& geometry : build.plan.geometries) {
    build.geometries.push_back(describe(geometry));
    build.ranges.push_back({geometry.triangles});
    counts.push_back(geometry.triangles);
  }
  part.geometries = static_cast<uint32_t>(counts.size());
  part.triangles = build.plan.triangles;
  part.twoSided = build.plan.twoSided;
  build.info = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
                .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
                .flags = flags,
                .geometryCount = part.geometries,
                .pGeometries = build.geometries.data()};
  const DeviceDispatch& vk = device_.vk;
  VkAccelerationStructureBuildSizesInfoKHR sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  vk.GetAccelerationStructureBuildSizesKHR(device_.handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &build.info,
                                           counts.data(), &sizes);
  build.scratchBytes = alignUp(sizes.buildScratchSize, kStructureAlignment);

  const VkDeviceSize structureBytes = alignUp(sizes.accelerationStructureSize, kStructureAlignment);
  const VkDeviceSize entryBytes = (VkDeviceSize{part.geometries} + part.triangles) * HitTable::kEntryBytes;
  part.memory = allocate(kStructureAlignment + structureBytes + entryBytes);
  const VkDeviceSize offset = alignUp(part.memory.offset(), kStructureAlignment);
  part.entries = part.memory.address() + (offset - part.memory.offset()) + structureBytes;
  const VkAccelerationStructureCreateInfoKHR creation = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
      .buffer = part.memory.buffer(),
      .offset = offset,
      .size = structureBytes,
      .type = build.info.type};
  throwIfFailed(
      vk.CreateAccelerationStructureKHR(device_.handle, &creation, nullptr, &build.info.dstAccelerationStructure));
  part.handle = build.info.dstAccelerationStructure;
  const VkAccelerationStructureDeviceAddressInfoKHR query = {
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, part.handle};
  part.address = vk.GetAccelerationStructureDeviceAddressKHR(device_.handle, &query);
  return build;
}

void StandInBuilder::add(StandIn& standIn, std::vector<PartPlan> plans, VkBuildAccelerationStructureFlagsKHR flags) {
  standIn.parts.resize(plans.size());
  std::vector<Build> builds;
  for (size_t i = 0; i < plans.size(); ++i) {
    batch_.weight += plans[i].triangles + plans[i].geometries.size();
    builds.push_back(prepare(standIn.parts[i], std::move(plans[i]), flags));
  }
  batch_.builds.append_range(builds | std::views::as_rvalue);
  batch_.standIns.push_back(&standIn);
  if (batch_.weight >= kBatchWeight) finish();
}

void StandInBuilder::finish() {
  Batch batch = std::exchange(batch_, {});
  const auto vertexBytes = [](const Build& build) {
    return alignUp(build.plan.triangles * kTriangleBytes, kStructureAlignment);
  };
  VkDeviceSize bytes = 0;
  for (const Build& build : batch.builds) bytes += build.scratchBytes + vertexBytes(build);
  if (bytes != 0) {
    const GpuBlock room = device_.gpu->memory.allocate(Heap::kDevice, bytes + kStructureAlignment);
    std::vector<Run> runs;
    std::vector<VkAccelerationStructureBuildGeometryInfoKHR> infos;
    std::vector<const VkAccelerationStructureBuildRangeInfoKHR*> ranges;
    for (VkDeviceAddress next = alignUp(room.address(), kStructureAlignment); Build& build : batch.builds) {
      const StandIn::Part& part = *build.part;
      for (auto& geometry : build.geometries) geometry.geometry.triangles.vertexData.deviceAddress = next;
      for (Run run : build.plan.runs) {
        run.vertices = next + run.firstInPart * kTriangleBytes;
        run.entries = part.entries + (VkDeviceSize{part.geometries} + run.firstInPart) * HitTable::kEntryBytes;
        if (run.geometryEntry != 0) {
          build.geometries[run.geometryEntry - 1].geometry.triangles.vertexData.deviceAddress = run.vertices;
          run.geometryEntry = part.entries + (run.geometryEntry - 1) * HitTable::kEntryBytes;
        }
        runs.push_back(run);
      }
      build.info.scratchData.deviceAddress = next + vertexBytes(build);
      next += vertexBytes(build) + build.scratchBytes;
      infos.push_back(build.info);
      ranges.push_back(build.ranges.data());
    }
    const GpuBlock work = uploadAll(device_, runs);
    const SurveyPass gather(device_, kGatherTriangles, {.work = work.address()}, runs.size() * kLanesPerRun);
    lane_.run([&](VkCommandBuffer commands) {
      gather.record(commands);
      device_.vk.CmdBuildAccelerationStructuresKHR(commands, static_cast<uint32_t>(infos.size()), infos.data(),
                                                   ranges.data());
    });
  }
  for (StandIn* standIn : batch.standIns) standIn->isBuilt = true;
}

}  // namespace clasp::simulator
