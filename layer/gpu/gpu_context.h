#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "base/handle_map.h"
#include "gpu/gpu_memory.h"
#include "gpu/pass.h"
#include "gpu/table_mirror.h"
#include "track/tracked_device.h"

namespace clasp {

/// A compute shader and the value of its `kVariant` specialisation constant.
struct Pass {
  std::span<const uint8_t> code;  // Packed.
  uint32_t variant = 0;           // Below 128.
};

/// What a layer needs in order to run its own shaders on a device.
class GpuContext : public Feature<GpuContext, TrackedDevice> {
 public:
  /// For Device::adjust(): false if the layer's shaders cannot run on this device.
  static bool requestFeatures(const Device& device, DeviceRequest& request);

  GpuContext(TrackedDevice& host, const VkDeviceCreateInfo& info, VkDeviceSize budget);
  ~GpuContext() override;
  /// Follows the program from now on. Until then, a failure elsewhere leaves nothing to undo.
  void start();

  /// Compiles on first use, so that a program pays only for the operations it records. Throws on failure.
  VkPipeline pipeline(const Pass& pass, VkDeviceAddress arguments) {
    // All shaders are in one library, so the low half of the code's address tells them apart.
    const uint64_t key =
        (arguments >> kWindowShift << 7 | pass.variant) << 32 | (handleBits(pass.code.data()) & UINT32_MAX);
    const VkPipeline found = compiled_.find(key);
    return found != VK_NULL_HANDLE ? found : compile(key, pass, static_cast<uint32_t>(arguments >> kWindowShift));
  }

  /// Workgroups for a grid-stride loop over at most `items`.
  uint32_t groupsFor(uint64_t items) const;

  GpuMemory memory;
  TableMirror table{memory};

 private:
  void followBindings();
  VkPipeline compile(uint64_t key, const Pass& pass, uint32_t window);

  bool isCpu_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  std::mutex mutex_;
  std::vector<VkPipeline> pipelines_;
  HandleMap<VkPipeline> compiled_;
};

}  // namespace clasp
