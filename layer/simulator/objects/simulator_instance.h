#pragma once

#include "simulator/objects/simulated_device.h"

namespace clasp::simulator {

/// What a feature's hooks on physical devices need of their instance.
class SimulatorInstance : public Instance {
 public:
  explicit SimulatorInstance(Settings chosen) : settings(std::move(chosen)) {}

  static SimulatorInstance& of(VkPhysicalDevice physical) {
    return static_cast<SimulatorInstance&>(Instance::of(physical));
  }
  virtual Offer offer(VkPhysicalDevice physical) const noexcept = 0;

  const Settings settings;
};

}  // namespace clasp::simulator
