#pragma once

#include <ranges>

#include "kit/pipelines.h"
#include "support/operation.h"

namespace clasp::test {

/// A TLAS with an instance of each BLAS, and a pipeline that traces it.
class Rays {
 public:
  Rays(const kit::Device& device, const std::vector<VkDeviceAddress>& bottomLevels)
      : instances_(device, bottomLevels.size() * sizeof(Instance), kit::kBuildInput | kit::kTransfer, nullptr,
                   kit::Placement::kDeviceLocal),
        image_(device, 4, kit::kStorage),
        pipeline_(device, {kGenerate, kMiss, kHit}, true),
        topLevel(device, kit::Structure::instances(instances_.address), static_cast<uint32_t>(bottomLevels.size())) {
    upload(device, instances_,
           bottomLevels | std::views::transform(kit::Structure::instanceOf) | std::ranges::to<std::vector>());
  }

  void trace(const kit::Commands& commands) const {
    pipeline_.bind(commands);
    pipeline_.push(commands, std::array{topLevel.address, image_.address});
    pipeline_.trace(commands, 1, 1);
  }

 private:
  using Instance = VkAccelerationStructureInstanceKHR;

  static constexpr uint32_t kGenerate[] = {
#include "spirv/clasp_workbench/trace.rgen.inc"
  };
  static constexpr uint32_t kMiss[] = {
#include "spirv/clasp_workbench/trace.rmiss.inc"
  };
  static constexpr uint32_t kHit[] = {
#include "spirv/clasp_workbench/trace.rchit.inc"
  };

  kit::Buffer instances_;
  kit::Buffer image_;
  kit::RayPipeline pipeline_;

 public:
  kit::Structure topLevel;
};

}  // namespace clasp::test
