#pragma once

#include <memory_resource>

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

  VkPipeline pipeline = VK_NULL_HANDLE;
  VkDeviceAddress arguments = 0;
  uint32_t groups = 0;
};

/// Dispatches that run one after another. The usual few need no allocation.
class PassPlan {
 public:
  PassPlan(GpuContext& gpu, VkDeviceAddress arguments) : gpu_(gpu), arguments_(arguments) { steps_.reserve(kUsual); }
  void add(const Pass& pass, uint64_t items) { steps_.emplace_back(gpu_, pass, arguments_, items); }
  std::span<const Dispatch> steps() const { return steps_; }

 private:
  static constexpr size_t kUsual = 8;

  GpuContext& gpu_;
  VkDeviceAddress arguments_;
  alignas(Dispatch) std::array<std::byte, kUsual * sizeof(Dispatch)> room_;
  std::pmr::monotonic_buffer_resource resource_{room_.data(), room_.size()};
  std::pmr::vector<Dispatch> steps_{&resource_};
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
