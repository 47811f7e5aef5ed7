#pragma once

#include <array>

#include "track/tracked_device.h"

namespace clasp {

/// One side of a barrier.
struct Scope {
  VkPipelineStageFlags stages;
  VkAccessFlags access;
};

constexpr Scope operator|(Scope first, Scope second) {
  return {first.stages | second.stages, first.access | second.access};
}

inline constexpr Scope kHostReads = {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT};
inline constexpr Scope kPassAccess = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                      VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
inline constexpr Scope kPassWrites = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT};
/// Leaves out ACCELERATION_STRUCTURE_READ, which is invalid beside the compute stage without the rayQuery feature.
inline constexpr Scope kBuildAccess = {
    VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR,
    VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR};
inline constexpr Scope kBuildWrites = {VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR,
                                       VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR};

/// Dispatches that run one after another. Making the plan can fail; recording it cannot.
class PassPlan {
 public:
  PassPlan(GpuContext& gpu, VkDeviceAddress arguments) : gpu_(gpu), arguments_(arguments) {}
  /// Returns the number of workgroups.
  uint32_t add(const Pass& pass, uint64_t items) {
    steps_.at(size_) = {gpu_.pipeline(pass, arguments_), gpu_.groupsFor(items)};
    return steps_[size_++].groups;
  }

 private:
  friend class Injection;
  struct Step {
    VkPipeline pipeline;
    uint32_t groups;
  };

  GpuContext& gpu_;
  VkDeviceAddress arguments_;
  std::array<Step, 6> steps_;
  size_t size_ = 0;
};

/// While this lives, a layer may dispatch in the program's command buffer. Afterwards the program's state is back.
class Injection {
 public:
  explicit Injection(CommandBuffer& buffer);
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
  ~Injection();

  /// Records the plan after the work in `before` and ahead of the work in `after`.
  void run(Scope before, const PassPlan& plan, Scope after) const;
  void barrier(Scope source, Scope destination) const;

 private:
  CommandBuffer& buffer_;
  const DeviceDispatch& vk_;
};

}  // namespace clasp
