// Asks for buffers to be bound at offsets as aligned as on an RTX card, whose addresses programs take for granted.
#include <algorithm>

#include "simulator/objects/simulated_device.h"

namespace clasp::simulator {
namespace {

struct BufferAlignment : Feature<BufferAlignment, SimulatedDevice> {
  explicit BufferAlignment(SimulatedDevice& host);
};

VkDeviceSize& alignmentIn(VkMemoryRequirements& requirements) { return requirements.alignment; }
VkDeviceSize& alignmentIn(VkMemoryRequirements2& requirements) { return requirements.memoryRequirements.alignment; }

template <auto Next, typename Subject, typename Requirements>
VKAPI_ATTR void VKAPI_CALL raiseAlignment(VkDevice device, Subject subject, Requirements* requirements) {
  const auto& self = BufferAlignment::of(device);
  (self.next.*Next)(device, subject, requirements);
  VkDeviceSize& alignment = alignmentIn(*requirements);
  alignment = std::max<VkDeviceSize>(alignment, self.device.settings.bufferAlignment);
}

BufferAlignment::BufferAlignment(SimulatedDevice& host) : Feature(host) {
  using Vk = DeviceDispatch;
  intercept({
      CLASP_HOOK_AS(GetBufferMemoryRequirements, raiseAlignment<&Vk::GetBufferMemoryRequirements>),
      CLASP_HOOK_AS(GetBufferMemoryRequirements2, raiseAlignment<&Vk::GetBufferMemoryRequirements2>),
      CLASP_HOOK_AS(GetDeviceBufferMemoryRequirements, raiseAlignment<&Vk::GetDeviceBufferMemoryRequirements>),
  });
}

}  // namespace

void startAlignment(SimulatedDevice& device) {
  if (device.enabled.hasBuilds()) device.require<BufferAlignment>();
}

}  // namespace clasp::simulator
