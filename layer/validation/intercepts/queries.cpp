// Pipeline statistics queries, which would count the device checks' invocations.
#include "track/commands/noting.h"
#include "validation/intercepts/intercepts.h"
#include "validation/state/validated_device.h"

namespace clasp::validation {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo* info,
                                               const VkAllocationCallbacks* allocator, VkQueryPool* pool) {
  auto& device = ValidatedDevice::of(handle);
  const VkResult result = device.vk.CreateQueryPool(handle, info, allocator, pool);
  if (result == VK_SUCCESS && info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS &&
      (info->pipelineStatistics & VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT) != 0) {
    attempt([&] { device.checks->invocationPools.insert(handleBits(*pool), true); });
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyQueryPool(VkDevice handle, VkQueryPool pool, const VkAllocationCallbacks* allocator) {
  auto& device = ValidatedDevice::of(handle);
  device.checks->invocationPools.erase(handleBits(pool));
  device.vk.DestroyQueryPool(handle, pool, allocator);
}

/// Only one query of a type can be active at a time.
template <bool Begins>
constexpr auto kQuery = [](CommandBuffer& buffer, VkQueryPool pool, auto... /*arguments*/) {
  const DeviceChecks& checks = *static_cast<ValidatedDevice&>(buffer.device).checks;
  if (checks.invocationPools.find(handleBits(pool))) buffer.state.countsComputeInvocations = Begins;
};

}  // namespace

HookTable queryHooks() {
  static const Hook hooks[] = {
      CLASP_HOOK(CreateQueryPool),
      CLASP_HOOK(DestroyQueryPool),
      CLASP_NOTE(CmdBeginQuery, kQuery<true>),
      CLASP_NOTE(CmdBeginQueryIndexedEXT, kQuery<true>),
      CLASP_NOTE(CmdEndQuery, kQuery<false>),
      CLASP_NOTE(CmdEndQueryIndexedEXT, kQuery<false>),
  };
  return hooks;
}

}  // namespace clasp::validation
