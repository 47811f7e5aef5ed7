#pragma once

#include <atomic>
#include <mutex>

#include "simulator/sizes.h"
#include "simulator_settings.h"
#include "track/tracked_device.h"

namespace clasp::simulator {

class SimulatedCommandBuffer final : public CommandBuffer {
 public:
  using CommandBuffer::CommandBuffer;
  static SimulatedCommandBuffer* find(VkCommandBuffer handle) {
    return static_cast<SimulatedCommandBuffer*>(CommandBuffer::find(handle));
  }
  void reset() noexcept override {
    CommandBuffer::reset();
    losesDevice = false;
  }

  /// It holds the build that loses the device, so no later work is recorded into it.
  bool losesDevice = false;
};

/// Which of the two extensions the simulator stands in for.
struct Offer {
  bool clusters = false;
  bool deviceFault = false;
};

class SimulatedDevice final : public ClusterDevice {
 public:
  SimulatedDevice(Instance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info, Offer enabled,
                  const Settings& chosen, const Limits& chosenLimits);
  ~SimulatedDevice() override;

  static SimulatedDevice& of(const void* dispatchable) {
    return static_cast<SimulatedDevice&>(Device::of(dispatchable));
  }

  void adjust(DeviceRequest& request) override;
  void start(const VkDeviceCreateInfo& info) override;
  std::unique_ptr<CommandBuffer> makeCommandBuffer() override {
    return std::make_unique<SimulatedCommandBuffer>(*this);
  }

  const Settings& settings;
  const Limits limits;
  GpuBlock status;  // A DeviceStatus.
  std::atomic<uint32_t> buildsRecorded{0};

  std::mutex lossMutex;
  bool fatalBuildSubmitted = false;
  /// Signalled once the submission with the fatal build has drained.
  VkFence drained = VK_NULL_HANDLE;

 private:
  Offer enabled_;
  bool executes_ = false;
};

HookTable clusterHooks();
HookTable topLevelHooks();
HookTable pipelineHooks();
HookTable deviceLossHooks();
HookTable deviceFaultHooks();

}  // namespace clasp::simulator
