// A TLAS of a few instances, and the ways to trace it.
#pragma once

#include "support/program.h"
#include "support/shaders.h"

namespace clasp::test {

class Scene {
 public:
  using Instance = VkAccelerationStructureInstanceKHR;

  explicit Scene(Program& program, uint32_t count = 1)
      : instances(program.device, count * sizeof(Instance), kit::kBuildInput),
        topLevel(program.device, kit::Structure::instances(instances.address), count),
        program_(program),
        image_(program.device, 4, kit::kStorage) {}

  /// Far from the one ray, so that no driver follows what a test has broken.
  void set(size_t index, VkDeviceAddress reference) const {
    Instance& instance = instances.as<Instance>()[index] = kit::Structure::instanceOf(reference);
    instance.transform.matrix[0][3] = 1000;
  }

  Messages build(VkDeviceAddress reference) {
    set(0, reference);
    return program_.run([&] { topLevel.build(program_.commands); });
  }

  void bind(const kit::Pipeline& pipeline) const {
    pipeline.bind(program_.commands);
    pipeline.push(program_.commands, std::array{topLevel.address, image_.address});
  }

  void recordTrace() {
    if (!rays_) rays_.emplace(program_.device, kRayShaders, true);
    bind(*rays_);
    rays_->trace(program_.commands, 1, 1);
  }

  Messages trace() {
    return program_.run([&] { recordTrace(); });
  }

  kit::Buffer instances;
  kit::Structure topLevel;

 private:
  Program& program_;
  kit::Buffer image_;
  std::optional<kit::RayPipeline> rays_;
};

/// A KHR handle for memory that the caller manages.
class Handle : kit::Pinned {
 public:
  Handle(const kit::Device& device, const kit::BareBuffer& buffer, VkDeviceSize offset, VkDeviceSize size)
      : device_(device) {
    const VkAccelerationStructureCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR, nullptr, 0, buffer.handle, offset, size,
        VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR};
    kit::check(KIT_COMMAND(device, vkCreateAccelerationStructureKHR)(device.handle, &info, nullptr, &handle));
  }
  ~Handle() { KIT_COMMAND(device_, vkDestroyAccelerationStructureKHR)(device_.handle, handle, nullptr); }

  VkAccelerationStructureKHR handle = VK_NULL_HANDLE;

 private:
  const kit::Device& device_;
};

}  // namespace clasp::test
