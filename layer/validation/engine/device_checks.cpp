#include "validation/engine/device_checks.h"

#include <algorithm>

#include "track/queues/sparse_unbinds.h"

namespace clasp::validation {
namespace {

/// A program may exit without waiting or destroying anything. What has finished by then still reaches the report.
struct LastCollection {
  ~LastCollection() {
    Device::forEachUnlessBusy([](Device& device) {
      if (auto* checks = device.features.find<DeviceChecks>()) checks->monitor.collectAtExit();
    });
  }
};

}  // namespace

DeviceChecks::DeviceChecks(ValidatedDevice& host, VkDeviceSize allowed)
    : Feature(host),
      budget(allowed),
      gpu_(GpuContext::of(host)),
      context_(gpu_.memory.allocate(Heap::kUpload, kArgumentBytes)),
      monitor(host, allowed / 4) {
  const auto& limits = device.facts.limits;
  context() = {
      .tableRoot = gpu_.table.rootAddress(),
      .findingRing = monitor.ringAddress(),
      .dropsInvalidBuilds = device.settings.dropInvalidBuilds ? 1U : 0U,
      .maxTriangles = limits.maxTrianglesPerCluster,
      .maxVertices = limits.maxVerticesPerCluster,
      .maxGeometryIndex = limits.maxClusterGeometryIndex,
      .boundsAlignment = std::max(limits.clusterTemplateBoundsByteAlignment, 1U),
      .clusterAlignment = device.facts.alignmentOf(kKindCluster),
      .templateAlignment = device.facts.alignmentOf(kKindTemplate),
  };
  for (uint32_t fault = 0; fault < kDeviceFaultCount; ++fault) {
    for (const bool templates : {false, true}) {
      const uint32_t bit = device.reporter.isFatal(fault, templates) ? 1U << fault % 32 : 0;
      context().fatalFaults[(templates ? kFaultWords : 0) + fault / 32] |= bit;
    }
  }
}

void DeviceChecks::start() {
  static const LastCollection atExit;
  gpu_.start();
  device.commandPools.addPart<CheckedCommands>();
  monitor.subscribe(device.require<QueueEvents>());
  device.require<SparseUnbinds>();
}

std::optional<uint32_t> DeviceChecks::obstacleIn(const CommandBuffer& buffer) const {
  if (!gpu_.table.isCurrent()) return device.buffers.isComplete() ? kGapBudget : kGapFailure;
  if (buffer.isProtected || buffer.state.predication == Predication::kUnpausable) return kGapProtected;
  return std::nullopt;
}

/// Messages name builds by number, so other commands are counted apart.
uint32_t DeviceChecks::numberFor(const CommandTraits& command) {
  return command.isBuild() ? ++builds_ & kNumberMask : ++otherCommands_ | ~kNumberMask;
}

Scope DeviceChecks::startOf(VkPipelineStageFlags stages) const {
  return device.settings.waitForAllCommands ? Scope{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT}
                                            : Scope{stages, 0};
}

}  // namespace clasp::validation
