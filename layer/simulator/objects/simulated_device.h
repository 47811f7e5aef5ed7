#pragma once

#include "gpu/gpu_context.h"
#include "simulator/objects/job.h"
#include "simulator_settings.h"

namespace clasp::simulator {

using Limits = VkPhysicalDeviceClusterAccelerationStructurePropertiesNV;

/// Which of the extensions the simulator stands in for.
struct Offer {
  bool hasBuilds() const { return clusters || partitioned; }

  bool clusters = false;
  bool partitioned = false;
  bool deviceFault = false;
};

class SimulatedDevice : public TrackedDevice {
 public:
  SimulatedDevice(Instance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info, Offer standsInFor,
                  const Settings& chosen, const Limits& chosenLimits);

  void adjust(DeviceRequest& request) override;
  void start(const VkDeviceCreateInfo& info) override;
  void dismantle() noexcept override;

  /// Whether the host builds each TLAS, as clusters and partitions need. Known once adjust() has run.
  bool traces() const { return executes_ && (settings.traceClusters || enabled.partitioned); }
  /// Tells the user of something that is not simulated. `text` must be a literal.
  void sayOnce(const char* text) noexcept;

  const bool fetchesPositions;
  const Offer enabled;
  const Settings& settings;
  const Limits limits;
  /// Null unless builds execute.
  GpuContext* gpu = nullptr;
  GpuBlock status;  // A DeviceStatus.
  /// A cluster command is about to be recorded as this job, which subscribers may change.
  Event<CommandBuffer&, Job&> recordingBuild;

 private:
  bool executes_ = false;
  HandleMap<bool> said_;
};

}  // namespace clasp::simulator
