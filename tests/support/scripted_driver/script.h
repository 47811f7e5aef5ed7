#pragma once

#include <vulkan/vulkan_core.h>

#include <atomic>
#include <functional>
#include <vector>

#include "vk/fault_reports.h"

namespace clasp::test {

inline constexpr const char* kScriptedDriver = "VK_LAYER_CLASP_scripted_driver";
/// No registry has it.
inline constexpr const char* kFutureExtension = "VK_CLASP_future_extension";

/// Makes the driver below Clasp behave as lavapipe cannot, and shows a test what reached it.
/// Its address is the scripted driver's one layer setting.
struct Script {
  enum Moment { kAfterDispatch, kBeforeBuild, kAfterBuild };
  static constexpr uint32_t kTransferFamily = 7;
  static constexpr uint32_t kAliasQueueIndex = 99;

  bool ignoresBuilds = false;
  /// KHR builds and traces.
  bool ignoresTopLevels = false;
  bool needsNoScratch = false;
  /// Lists the extension as its own, with no simulator below.
  bool hasClusters = false;
  bool lacksInt64 = false;
  bool defersPipelines = false;
  uint32_t addedRevisions = 0;
  VkResult waitResult = VK_SUCCESS;
  std::vector<FaultReport> faultReports;
  /// The call that takes this from 1 to 0 fails.
  std::atomic<int> callsUntilFailure = 0;

  /// Called as Clasp's commands are recorded.
  std::function<void(VkCommandBuffer, Moment)> observe = [](VkCommandBuffer /*commands*/, Moment /*moment*/) {};

  std::atomic<int> queries = 0;
  std::atomic<int> builds = 0;
  std::atomic<int> waits = 0;
  std::atomic<int> dispatches = 0;
  std::atomic<int64_t> deviceBytes = 0;
  std::atomic<int> structures = 0;
  /// Of the last partitioned build.
  std::atomic<VkDeviceAddress> operationCountAddress = 0;
};

}  // namespace clasp::test
