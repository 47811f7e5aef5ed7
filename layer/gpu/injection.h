#pragma once

#include <array>

#include "gpu/gpu_context.h"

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

/// One dispatch, ready to record. Making it can fail; recording it cannot.
struct Dispatch {
  Dispatch() = default;
  Dispatch(GpuContext& gpu, const Pass& pass, VkDeviceAddress argumentBlock, uint64_t items)
      : pipeline(gpu.pipeline(pass, argumentBlock)), arguments(argumentBlock), groups(gpu.groupsFor(items)) {}

  VkPipeline pipeline;
  VkDeviceAddress arguments;
  uint32_t groups;
};

/// Dispatches that run one after another.
class PassPlan {
 public:
  PassPlan(GpuContext& gpu, VkDeviceAddress arguments) : gpu_(gpu), arguments_(arguments) {}
  void add(const Pass& pass, uint64_t items) {
    steps_.at(count_) = Dispatch(gpu_, pass, arguments_, items);
    ++count_;
  }
  std::span<const Dispatch> steps() const { return std::span(steps_).first(count_); }

 private:
  static constexpr size_t kMostSteps = 10;

  GpuContext& gpu_;
  VkDeviceAddress arguments_;
  size_t count_ = 0;
  std::array<Dispatch, kMostSteps> steps_;
};

void recordBarrier(const DeviceDispatch& vk, VkCommandBuffer commands, Scope source, Scope destination);
/// Records the dispatches after the work in `before` and ahead of the work in `after`.
void recordDispatches(const DeviceDispatch& vk, VkCommandBuffer commands, Scope before, std::span<const Dispatch> steps,
                      Scope after);

/// While this lives, a layer may dispatch in the program's command buffer. Afterwards the program's state is back.
class Injection {
 public:
  explicit Injection(CommandBuffer& buffer);
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
  ~Injection();

  void run(Scope before, const PassPlan& plan, Scope after) const {
    recordDispatches(vk_, buffer_.handle, before, plan.steps(), after);
  }
  void barrier(Scope source, Scope destination) const { recordBarrier(vk_, buffer_.handle, source, destination); }

 private:
  CommandBuffer& buffer_;
  const DeviceDispatch& vk_;
};

}  // namespace clasp
