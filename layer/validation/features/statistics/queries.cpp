// Pipeline statistics queries, which would count the device checks' invocations.
#include "track/commands/noting.h"
#include "validation/engine/device_checks.h"

namespace clasp::validation {
namespace {

constexpr VkQueryPipelineStatisticFlags kInvocations = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT;

struct Statistics : Feature<Statistics, ValidatedDevice> {
  explicit Statistics(ValidatedDevice& host);

  HandleMap<bool> invocationPools;
  std::atomic<bool> warned{false};
};

struct ActiveQuery final : CommandBufferPart {
  explicit ActiveQuery(const CommandBuffer& /*buffer*/) {}
  void reset() noexcept override { countsInvocations = false; }

  bool countsInvocations = false;
};

VKAPI_ATTR VkResult VKAPI_CALL CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo* info,
                                               const VkAllocationCallbacks* allocator, VkQueryPool* pool) {
  auto& self = Statistics::of(handle);
  const VkResult result = self.next.CreateQueryPool(handle, info, allocator, pool);
  if (result == VK_SUCCESS && info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS &&
      (info->pipelineStatistics & kInvocations) != 0) {
    attempt([&] { self.invocationPools.insert(handleBits(*pool), true); });
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyQueryPool(VkDevice handle, VkQueryPool pool, const VkAllocationCallbacks* allocator) {
  auto& self = Statistics::of(handle);
  self.invocationPools.erase(handleBits(pool));
  self.next.DestroyQueryPool(handle, pool, allocator);
}

/// After the tracking, which resets the command buffer.
VKAPI_ATTR VkResult VKAPI_CALL BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
  const VkResult result = Statistics::of(handle).next.BeginCommandBuffer(handle, info);
  const CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer != nullptr && buffer->isSecondary && info->pInheritanceInfo != nullptr) {
    buffer->part<ActiveQuery>().countsInvocations = (info->pInheritanceInfo->pipelineStatistics & kInvocations) != 0;
  }
  return result;
}

/// Only one query of a type can be active at a time.
template <bool Begins>
constexpr auto kQuery = [](CommandBuffer& buffer, VkQueryPool pool, auto... /*arguments*/) {
  if (Statistics::of(buffer.device).invocationPools.find(handleBits(pool)))
    buffer.part<ActiveQuery>().countsInvocations = Begins;
};

Statistics::Statistics(ValidatedDevice& host) : Feature(host) {
  device.commandPools.addPart<ActiveQuery>();
  device.checks->checkRecorded.subscribe([this](const CommandBuffer& buffer, const CommandTraits& command) {
    if (!buffer.part<ActiveQuery>().countsInvocations || warned.exchange(true)) return;
    Findings findings;
    findings.add(kFaultQueryInflated);
    device.report(findings, [&] { return device.siteOf(command.name, buffer, buffer.labels.mark()); });
  });
  intercept({
      CLASP_HOOK(CreateQueryPool),
      CLASP_HOOK(DestroyQueryPool),
      CLASP_HOOK(BeginCommandBuffer),
      CLASP_NOTE(CmdBeginQuery, kQuery<true>),
      CLASP_NOTE(CmdBeginQueryIndexedEXT, kQuery<true>),
      CLASP_NOTE(CmdEndQuery, kQuery<false>),
      CLASP_NOTE(CmdEndQueryIndexedEXT, kQuery<false>),
  });
}

}  // namespace

void startStatistics(ValidatedDevice& device) {
  if (device.checks != nullptr && device.facts.hasStatistics) device.require<Statistics>();
}

}  // namespace clasp::validation
